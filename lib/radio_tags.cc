#include "radio_tags.h"

#include <cmath>

namespace gr::amr {
namespace {

const pmt::pmt_t FREQUENCY = pmt::intern("rx_freq"), RATE = pmt::intern("rx_rate"), TIME = pmt::intern("rx_time");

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

bool radio_tags::is_one(const tag_t& tag) { return tag.key == FREQUENCY || tag.key == RATE || tag.key == TIME; }

void radio_tags::apply(const std::vector<tag_t>& tags, const conversion& since, detector& target)
{
    detector_settings settings = target.settings();
    std::optional<double> gap;
    for (const tag_t& tag : tags) {
        if (tag.key == TIME)
            gap = gap_before(tag.value, target.time());
        else if (const double value = number_in(tag.value);
                 tag.key == FREQUENCY && !std::isnan(value) && !since.is_shifted)
            settings.center_freq = value;
        else if (tag.key == RATE && value > 0)
            settings.sample_rate = value * since.rate_factor;
    }
    // Some sources stamp every packet. A time alone that shows no loss is no interruption.
    // A resampler moves each tag to the nearest sample.
    if (tags.size() == 1 && gap && std::abs(*gap) * target.settings().sample_rate < (since.rate_factor == 1 ? 0.5 : 2))
        return;
    target.interrupt(std::max(gap.value_or(0), 0.0));
    target.configure(settings);
}

std::optional<double> radio_tags::gap_before(const pmt::pmt_t& time, double stream_time)
{
    if (!pmt::is_tuple(time) || pmt::length(time) != 2)
        return {};
    const pmt::pmt_t whole = pmt::tuple_ref(time, 0);
    const double fraction = number_in(pmt::tuple_ref(time, 1));
    if (!(pmt::is_uint64(whole) || pmt::is_integer(whole)) || !(number_in(whole) >= 0) || !(std::abs(fraction) <= 1))
        return {};
    const uint64_t seconds = pmt::to_uint64(whole);
    const double gap = d_anchor ? int64_t(seconds - d_anchor->seconds) + (fraction - d_anchor->fraction) -
                                      (stream_time - d_anchor->stream_time)
                                : 0;
    if (gap <= 0) // the first time, or the radio's clock was set back; the stream's never runs backwards
        d_anchor = { seconds, fraction, stream_time };
    return gap;
}

} // namespace gr::amr
