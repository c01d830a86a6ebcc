// The other subjects are headers, because each translation unit would compile pybind11 again.
#include "estimates.h"
#include "streams.h"

#include <gnuradio/amr/signal_detector.h>

#include <map>

using namespace gr::amr;
using namespace gr::amr::bindings;

namespace {

const std::map<std::string, double detector_settings::*> ADJUSTABLE = {
    { "sample_rate", &detector_settings::sample_rate },
    { "center_freq", &detector_settings::center_freq },
    { "threshold_db", &detector_settings::threshold_db },
    { "min_bandwidth", &detector_settings::min_bandwidth },
    { "max_bandwidth", &detector_settings::max_bandwidth },
    { "frames_per_second", &detector_settings::frames_per_second },
};

//! Moves the frames that are ready into a list of (tag, samples).
py::list drain(detector& source)
{
    py::list frames;
    for (const frame& ready : source.frames()) {
        py::dict tag;
        ready.tag.each([&](const char* name, auto value) { tag[name] = value; });
        frames.append(py::make_tuple(tag, sample_array(ready.samples.size(), ready.samples.data())));
    }
    source.frames().clear();
    return frames;
}

} // namespace

PYBIND11_MODULE(amr_python, module)
{
    py::module::import("gnuradio.gr"); // registers the block's base classes
    module.attr("OVERSAMPLING") = OVERSAMPLING;
    module.attr("SIGNAL_TAG") = SIGNAL_TAG;
    bind_estimates(module);
    bind_streams(module);

    py::class_<detector_settings> settings(module, "detector_settings");
    settings.def(py::init<>()).def_readwrite("frame_length", &detector_settings::frame_length);
    for (const auto& [name, member] : ADJUSTABLE)
        settings.def_readwrite(name.c_str(), member);

    py::class_<detector>(module, "detector")
        .def(py::init<const detector_settings&>())
        .def("push",
             [](detector& self, const sample_array& samples) {
                 {
                     py::gil_scoped_release unlocked;
                     self.push(samples.data(), samples.size());
                 }
                 return drain(self);
             })
        .def("settings", [](const detector& self) { return self.settings(); })
        .def("retune",
             [](detector& self, const detector_settings& settings, double gap) {
                 settings.check();
                 self.interrupt(gap);
                 self.configure(settings);
                 return drain(self);
             })
        .def("finish", [](detector& self) {
            self.finish();
            return drain(self);
        });

    py::class_<signal_detector, gr::block, gr::basic_block, std::shared_ptr<signal_detector>>(module, "signal_detector")
        .def(py::init(&signal_detector::make))
        .def_property_readonly("shed_frames", &signal_detector::shed_frames)
        .def("_failure", &signal_detector::failure)
        .def("_set", [](signal_detector& self, const std::string& name, double value) {
            self.set(ADJUSTABLE.at(name), value);
        });
}
