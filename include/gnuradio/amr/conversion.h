#pragma once

#include <gnuradio/amr/api.h>
#include <gnuradio/block.h>

namespace gr::amr {

//! What the blocks on the way from a source have done to its samples. They pass its tags on unchanged.
struct conversion {
    double rate_factor = 1;
    bool is_shifted = false; //!< in frequency, by an amount that cannot be known
};

//! Of a running block's first input.
AMR_API conversion conversion_before(const gr::block& reader);

} // namespace gr::amr
