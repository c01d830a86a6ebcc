// What all the bindings use.
#pragma once

#include <gnuradio/gr_complex.h>

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace gr::amr::bindings {

namespace py = pybind11;
using sample_array = py::array_t<gr_complex, py::array::c_style | py::array::forcecast>;

} // namespace gr::amr::bindings
