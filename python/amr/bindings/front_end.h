// The detector's work at the sample rate.
#pragma once

#include "arrays.h"

#include <gnuradio/amr/cfar.h>
#include <gnuradio/amr/stft.h>

namespace gr::amr::bindings {

using power_array = py::array_t<float, py::array::c_style | py::array::forcecast>;

inline void bind_front_end(py::module& module)
{
    py::class_<stft>(module, "stft")
        .def(py::init<int, int>())
        .def_property_readonly("bins", &stft::bins)
        .def_property_readonly("first_frame", &stft::first_frame)
        .def_property_readonly("end_frame", &stft::end_frame)
        .def_property_readonly("sample_count", &stft::sample_count)
        .def_property_readonly("offset", &stft::offset)
        .def("finish", &stft::finish)
        .def("reset", &stft::reset)
        .def("claim_memory", &stft::claim_memory)
        .def("update_offset", &stft::update_offset)
        .def("broken_share", &stft::broken_share)
        .def("push",
             [](stft& self, const sample_array& values, int64_t end_frame) {
                 const py::gil_scoped_release unlocked;
                 return self.push(values.data(), values.size(), end_frame);
             })
        .def("power",
             [](const stft& self, int64_t first, int64_t end, int lowest, int columns, int pool) {
                 power_array power({ end - first, int64_t(columns) }), totals(columns * pool);
                 float *cells = power.mutable_data(), *sums = totals.mutable_data();
                 {
                     const py::gil_scoped_release unlocked;
                     std::fill_n(sums, columns * pool, 0.f);
                     self.power(first, end, lowest, columns, pool, cells, sums);
                 }
                 return py::make_tuple(power, totals);
             })
        .def("channelize",
             [](const stft& self, int64_t first, int64_t end, int lowest, int end_bin, int centre, int size) {
                 const auto values = channelize(self, first, end, lowest, end_bin, centre, size);
                 return sample_array(values.size(), values.data());
             });

    module.def("strongest_rise",
               [](const power_array& power, const power_array& reference, double looks, double frames) {
                   if (power.ndim() != 2 || power.shape(1) != reference.size() || !reference.size())
                       throw py::value_error("give one reference for each column of power");
                   return strongest_rise(power.data(), power.shape(0), power.shape(1), reference.data(), looks, frames);
               });
    module.def("runs_above_noise", [](const power_array& ratio, double looks, double contrast, double evidence) {
        return runs_above_noise(ratio.data(), ratio.size(), looks, contrast, evidence);
    });
}

} // namespace gr::amr::bindings
