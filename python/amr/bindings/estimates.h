// The estimates of a signal's parameters.
#pragma once

#include "arrays.h"

#include <gnuradio/amr/estimates.h>

namespace gr::amr::bindings {

template <class T>
py::array_t<float> lines_of(const py::array_t<T, py::array::c_style>& values, int size)
{
    if (!values.size() || size < std::max<py::ssize_t>(64, values.size()) || size & (size - 1))
        throw py::value_error("give some values, and a power of two from 64 that holds them");
    const std::vector<float> ratios =
        spectral_lines(std::vector<T>(values.data(), values.data() + values.size()), size);
    return py::array_t<float>(ratios.size(), ratios.data());
}

inline void bind_estimates(py::module& module)
{
    py::enum_<clock_feature>(module, "clock_feature")
        .value("power", clock_feature::power)
        .value("steps", clock_feature::steps)
        .value("deviation", clock_feature::deviation)
        .value("shifts", clock_feature::shifts)
        .value("slow_shifts", clock_feature::slow_shifts)
        .value("keying", clock_feature::keying)
        .value("msk_pair", clock_feature::msk_pair)
        .value("oqpsk_pair", clock_feature::oqpsk_pair);
    py::class_<clock_search>(module, "clock_search").def(py::init<std::vector<clock_feature>, double, double>());

    py::class_<symbol_clock>(module, "symbol_clock")
        .def(py::init<>())
        .def("add",
             [](symbol_clock& self, const sample_array& values, double frame_rate, const clock_search& search) {
                 for (const clock_feature feature : search.features)
                     self.add({ values.data(), values.data() + values.size() }, frame_rate, feature);
             })
        .def("estimate", [](const symbol_clock& self, double bandwidth, const clock_search& search) {
            const auto line = self.estimate(bandwidth, search);
            return line ? std::optional(line->rate) : std::nullopt;
        });

    module.def("spectral_lines", &lines_of<float>);
    module.def("spectral_lines", &lines_of<gr_complex>);

    module.def("half_power_width",
               [](const sample_array& values) { return half_power_width(values.data(), values.size()); });

    PYBIND11_NUMPY_DTYPE(tuned_estimate, carrier, bandwidth, bandwidth_3db, power_db, snr_db, symbol_rate);
    module.def("estimate_tuned", [](const sample_array& frames, const std::vector<const clock_search*>& searches) {
        if (frames.ndim() != 2 || size_t(frames.shape(0)) != searches.size() || !frames.shape(1))
            throw py::value_error("give one search for each row of frames");
        py::array_t<tuned_estimate> estimates(searches.size());
        tuned_estimate* found = estimates.mutable_data();
        const gr_complex* values = frames.data();
        const int length = frames.shape(1);
        {
            const py::gil_scoped_release unlocked;
            for (size_t row = 0; row < searches.size(); row++)
                found[row] = estimate_tuned(values + row * length, length, searches[row]);
        }
        return estimates;
    });
}

} // namespace gr::amr::bindings
