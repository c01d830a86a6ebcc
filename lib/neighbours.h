// What a running block can learn from the flowgraph around it.
#pragma once

#include <gnuradio/block.h>

namespace gr::amr {

//! Whether samples reach a running block, through any others, from a Soapy, UHD, IIO or osmosdr source.
bool is_fed_by_radio(const gr::block& reader);

//! Items that `writer` has made and its slowest reader has yet to finish, past any blocks that pass such items on.
int items_in_flight(const gr::block& writer, size_t item_size);

} // namespace gr::amr
