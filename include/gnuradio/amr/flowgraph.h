// What a running block can learn of the blocks around it.
#pragma once

#include <gnuradio/amr/api.h>
#include <gnuradio/block.h>

namespace gr::amr {

//! Whether the source of one of the radios that the manual lists is upstream.
AMR_API bool is_fed_by_radio(const gr::block& reader);

//! The most items that wait in the buffers along any path downstream, as far as they keep `item_size`.
AMR_API int items_in_flight(const gr::block& writer, size_t item_size);

} // namespace gr::amr
