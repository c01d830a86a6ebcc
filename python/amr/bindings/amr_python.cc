// The subjects are headers, because each translation unit would compile pybind11 again.
#include "estimates.h"
#include "front_end.h"
#include "streams.h"

PYBIND11_MODULE(amr_python, module)
{
    using namespace gr::amr::bindings;
    py::module::import("gnuradio.gr"); // registers the types of blocks and tags
    bind_estimates(module);
    bind_front_end(module);
    bind_streams(module);
}
