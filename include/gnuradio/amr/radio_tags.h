// The stream tags with which UHD and Soapy announce a start, a retune or an overflow; and `amr_time`, with which
// recording_source gives the UTC of a sample without saying that any time was lost.
#pragma once

#include <gnuradio/amr/conversion.h>
#include <gnuradio/tags.h>

#include <optional>

namespace gr::amr {

struct radio_change {
    std::optional<double> sample_rate, center_freq; //!< Hz
    double gap = 0;                                 //!< seconds that were lost
    std::optional<double> utc;                      //!< of the tagged sample, in seconds since 1970
};

//! Reads one stream's tags, in order. Each call takes those that share a sample, `stream_time` seconds into the stream.
class AMR_API radio_tags
{
public:
    static bool is_one(const tag_t& tag);

    //! Whether any tag has given the radio's time.
    bool has_time() const { return d_anchor.has_value(); }

    //! Some sources stamp every packet. A time alone that is within `slack` seconds of the stream's is no interruption.
    bool interrupt(const std::vector<tag_t>& tags, double stream_time, double slack) const;

    //! Values that cannot be right are left out.
    radio_change read(const std::vector<tag_t>& tags, double stream_time, const conversion& since);

private:
    struct moment {
        uint64_t seconds;             // of the radio's clock, kept whole because a double would lose samples
        double fraction, stream_time; // seconds
    };

    static std::optional<moment> moment_of(const tag_t& tag, double stream_time);

    //! The seconds that the radio has counted and the stream has not.
    double gap_before(const moment& now) const;

    std::optional<moment> d_anchor;
};

} // namespace gr::amr
