#include <gnuradio/amr/radio_tags.h>

#include <cmath>

namespace gr::amr {
namespace {

const pmt::pmt_t FREQUENCY = pmt::intern("rx_freq"), RATE = pmt::intern("rx_rate"), TIME = pmt::intern("rx_time");
const pmt::pmt_t RECORDED = pmt::intern("amr_time");

// The years 2000 and 2200. A radio whose clock was never set counts from when it was switched on.
constexpr double EARLIEST_UTC = 946684800, LATEST_UTC = 7258118400;

//! NaN for anything but a finite real number.
double number_in(const pmt::pmt_t& value)
{
    if (pmt::is_uint64(value))
        return pmt::to_uint64(value);
    return (pmt::is_real(value) || pmt::is_integer(value)) && std::isfinite(pmt::to_double(value))
               ? pmt::to_double(value)
               : NAN;
}

} // namespace

bool radio_tags::is_one(const tag_t& tag)
{
    return tag.key == FREQUENCY || tag.key == RATE || tag.key == TIME || tag.key == RECORDED;
}

bool radio_tags::interrupt(const std::vector<tag_t>& tags, double stream_time, double slack) const
{
    const auto now = tags.size() == 1 ? moment_of(tags[0], stream_time) : std::nullopt;
    return !now || std::abs(gap_before(*now)) > slack;
}

radio_change radio_tags::read(const std::vector<tag_t>& tags, double stream_time, const conversion& since)
{
    radio_change change;
    for (const tag_t& tag : tags) {
        const double value = number_in(tag.value);
        if (const auto now = moment_of(tag, stream_time)) {
            change.gap = std::max(gap_before(*now), 0.0);
            if (!change.gap) // the first time, or the radio's clock was set back; the stream's never runs backwards
                d_anchor = now;
            if (now->seconds >= EARLIEST_UTC && now->seconds < LATEST_UTC)
                change.utc = now->seconds + now->fraction;
        } else if (tag.key == RECORDED && value >= 0 && value < LATEST_UTC) {
            change.utc = value;
        } else if (tag.key == FREQUENCY && !std::isnan(value) && !since.is_shifted) {
            change.center_freq = value;
        } else if (tag.key == RATE && value > 0) {
            change.sample_rate = value * since.rate_factor;
        }
    }
    return change;
}

std::optional<radio_tags::moment> radio_tags::moment_of(const tag_t& tag, double stream_time)
{
    if (tag.key != TIME || !pmt::is_tuple(tag.value) || pmt::length(tag.value) != 2)
        return {};
    const pmt::pmt_t whole = pmt::tuple_ref(tag.value, 0);
    const double fraction = number_in(pmt::tuple_ref(tag.value, 1));
    if (!(pmt::is_uint64(whole) || pmt::is_integer(whole)) || !(number_in(whole) >= 0) || !(std::abs(fraction) <= 1))
        return {};
    return moment{ pmt::to_uint64(whole), fraction, stream_time };
}

double radio_tags::gap_before(const moment& now) const
{
    if (!d_anchor)
        return 0;
    return int64_t(now.seconds - d_anchor->seconds) + (now.fraction - d_anchor->fraction) -
           (now.stream_time - d_anchor->stream_time);
}

} // namespace gr::amr
