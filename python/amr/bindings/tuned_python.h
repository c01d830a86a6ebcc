// What the Python blocks need in order to keep up with every sample of a tuned stream.
#pragma once

#include <gnuradio/amr/conversion.h>
#include <gnuradio/amr/estimates.h>
#include <gnuradio/block.h>
#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace gr::amr::tuned_python {

namespace py = pybind11;
using sample_array = py::array_t<gr_complex, py::array::c_style | py::array::forcecast>;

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

inline pmt::pmt_t as_pmt(py::handle value)
{
    if (py::isinstance<py::float_>(value))
        return pmt::from_double(value.cast<double>());
    if (py::isinstance<py::str>(value))
        return pmt::intern(value.cast<std::string>());
    if (py::isinstance<py::bool_>(value))
        return pmt::from_bool(value.cast<bool>());
    return value.is_none() ? pmt::PMT_NIL : pmt::from_long(value.cast<long>());
}

inline void bind_streams(py::module& module)
{
    // The items that wait at a block's input, the most that can, and whether no more will come.
    module.def("input_state", [](const basic_block_sptr& given) {
        const auto reader = cast_to_block_sptr(given)->detail()->input(0);
        const thread::scoped_lock guard(*reader->mutex());
        return std::tuple(reader->items_available(), reader->max_possible_items_available(), reader->done());
    });

    module.def("conversion_before", [](const basic_block_sptr& given) {
        const conversion done = conversion_before(*cast_to_block_sptr(given));
        return std::tuple(done.rate_factor, done.is_shifted);
    });

    // Publishes flat dictionaries. pmt.to_pmt would cost a third of what classifying a frame does.
    module.def("publish", [](const basic_block_sptr& block, const pmt::pmt_t& port, const py::list& reports) {
        std::vector<pmt::pmt_t> messages;
        std::map<PyObject*, pmt::pmt_t> keys;
        for (const py::handle report : reports) {
            pmt::pmt_t message = pmt::make_dict();
            for (const auto [name, value] : report.cast<py::dict>()) {
                pmt::pmt_t& key = keys[name.ptr()];
                message = pmt::acons(key ? key : key = as_pmt(name), as_pmt(value), message);
            }
            messages.push_back(std::move(message));
        }
        const py::gil_scoped_release unlocked;
        for (const pmt::pmt_t& message : messages)
            block->message_port_pub(port, message);
    });
}

inline void bind(py::module& module) { bind_estimates(module), bind_streams(module); }

} // namespace gr::amr::tuned_python
