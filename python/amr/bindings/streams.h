// What the Python blocks need of a flowgraph, and GNU Radio's own bindings lack.
#pragma once

#include "arrays.h"

#include <gnuradio/amr/flowgraph.h>
#include <gnuradio/amr/radio_tags.h>
#include <gnuradio/block.h>
#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>

namespace gr::amr::bindings {

inline pmt::pmt_t as_pmt(py::handle value)
{
    if (py::isinstance<py::float_>(value))
        return pmt::from_double(value.cast<double>());
    if (py::isinstance<py::str>(value))
        return pmt::intern(value.cast<std::string>());
    if (py::isinstance<py::bool_>(value))
        return pmt::from_bool(value.cast<bool>());
    if (PyDict_Check(value.ptr())) {
        pmt::pmt_t entries = pmt::make_dict();
        for (const auto [name, entry] : value.cast<py::dict>())
            entries = pmt::acons(as_pmt(name), as_pmt(entry), entries);
        return entries;
    }
    return value.is_none() ? pmt::PMT_NIL : pmt::from_long(value.cast<long>());
}

//! Of dictionaries. pmt.to_pmt would cost a third of what classifying a frame does.
inline std::vector<pmt::pmt_t> as_messages(const py::list& reports)
{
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
    return messages;
}

inline void bind_streams(py::module& module)
{
    // The items that wait at a block's input, the most that can, and whether no more will come.
    module.def("input_state", [](const basic_block_sptr& given) {
        const auto reader = cast_to_block_sptr(given)->detail()->input(0);
        const thread::scoped_lock guard(*reader->mutex());
        return std::tuple(reader->items_available(), reader->max_possible_items_available(), reader->done());
    });

    py::class_<radio_tags>(module, "radio_tags")
        .def(py::init<>())
        .def_static("is_one", &radio_tags::is_one)
        .def("has_time", &radio_tags::has_time)
        .def("interrupt", &radio_tags::interrupt)
        .def("read", [](radio_tags& self, const std::vector<tag_t>& tags, double time, const basic_block_sptr& reader) {
            const radio_change change = self.read(tags, time, conversion_before(*cast_to_block_sptr(reader)));
            return std::tuple(change.sample_rate, change.center_freq, change.gap, change.utc);
        });

    module.def("is_fed_by_radio",
               [](const basic_block_sptr& block) { return is_fed_by_radio(*cast_to_block_sptr(block)); });

    // Whether anything but its Python wrapper owns a block.
    module.def("is_connected", [](basic_block& block) { return block.weak_from_this().use_count() > 1; });

    module.def("is_resampled", [](const basic_block_sptr& block) {
        return conversion_before(*cast_to_block_sptr(block)).rate_factor != 1;
    });

    // The items that a block has written and that are not yet read to the end, and how many its own buffer holds.
    module.def("output_state", [](const basic_block_sptr& given) {
        const block_sptr block = cast_to_block_sptr(given);
        const buffer_sptr out = block->detail()->output(0);
        return std::tuple(items_in_flight(*block, out->get_sizeof_item()), out->bufsize());
    });

    module.def("as_messages", &as_messages);
    module.def("publish", [](const basic_block_sptr& block, const pmt::pmt_t& port, const py::list& reports) {
        if (pmt::is_null(block->message_subscribers(port))) // each `time` would become a symbol, which is never freed
            return;
        const std::vector<pmt::pmt_t> messages = as_messages(reports);
        const py::gil_scoped_release unlocked;
        for (const pmt::pmt_t& message : messages)
            block->message_port_pub(port, message);
    });
}

} // namespace gr::amr::bindings
