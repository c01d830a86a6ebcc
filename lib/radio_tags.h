// The stream tags with which UHD and Soapy announce a start, a retune or an overflow.
#pragma once

#include <gnuradio/amr/conversion.h>
#include <gnuradio/amr/detector.h>
#include <gnuradio/tags.h>

#include <optional>

namespace gr::amr {

class radio_tags
{
public:
    static bool is_one(const tag_t& tag);

    //! Interrupts `target` for tags that share a sample, which is the next that it will be given.
    void apply(const std::vector<tag_t>& tags, const conversion& since, detector& target);

private:
    //! Seconds lost before the sample that is `stream_time` into the stream and tagged with `time`.
    std::optional<double> gap_before(const pmt::pmt_t& time, double stream_time);

    struct anchor {
        uint64_t seconds;             // of the radio's clock, kept whole because a double would lose samples
        double fraction, stream_time; // seconds
    };

    std::optional<anchor> d_anchor;
};

} // namespace gr::amr
