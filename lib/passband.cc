#include "passband.h"

#include "sidebands.h"

namespace gr::amr {
namespace {

constexpr int SLOW_KEYING_BINS = 24; // on each side of the carrier
constexpr int KEYING_ROWS = 512;     // looked at before and after the rows that are cut

//! Whether a carrier's power ever steps, where fading would only slide.
bool is_keyed(const series& level)
{
    const double average = mean(level);
    for (size_t row = 2; row < level.size(); row++) {
        if (disparity(level[row], level[row - 2]) > 5 && std::max(level[row], level[row - 2]) > 0.8 * average)
            return quantile(level, 0.05) < average / 3;
    }
    return false;
}

//! The bins up to halfway to the signal's neighbours.
range room_for(const spectrogram& past, const track& signal, range rows, const std::list<track>& neighbours)
{
    const range own = signal.band.bins();
    range bins = past.all_bins();
    for (const track& other : neighbours) {
        if (&other == &signal || other.is_product || (other.rows & rows).empty() || other.band.bins().gap(own) < -1)
            continue;
        if (other.band.centre < signal.band.centre)
            bins.begin = std::max(bins.begin, std::min(own.begin, (other.band.bins().end + 1 + own.begin) / 2));
        else
            bins.end = std::min(bins.end, std::max(own.end, (other.band.bins().begin + own.end) / 2));
    }
    return bins;
}

} // namespace

passband choose_passband(const spectrogram& past, const track& signal, range rows, const std::list<track>& neighbours)
{
    const range room = room_for(past, signal, rows, neighbours);
    const range own = signal.band.bins(), usual = own.widened(own.size() / 4 + 1) & room;
    const int64_t carrier =
        signal.extent.begin + peak_index(signal.spectrum, (own & signal.extent).shifted(-signal.extent.begin));
    const auto around = [&](int64_t reach) { return range{ carrier, carrier + 1 }.widened(reach) & room; };
    const double total = signal.energy_in(usual);
    if (signal.energy_in(around(2)) < total / 2)
        return { usual, 0 };

    const range seen = signal.rows & past.rows() & range{ rows.end - KEYING_ROWS, rows.end + KEYING_ROWS };
    if (is_keyed(past.envelope(seen.widened(-2), around(2)))) {
        // Slow keying lies close to its carrier. What spreads farther is clicks and the transmitter's noise, and a
        // frame wide enough for those would hold too few symbols.
        const double near = signal.energy_in(around(SLOW_KEYING_BINS / 3));
        if (near < 0.72 * total)
            return { usual, 0 };
        const bool is_slowest = signal.energy_in(around(2)) > 0.94 * near;
        return { usual & around(is_slowest ? SLOW_KEYING_BINS / 4 : SLOW_KEYING_BINS), 0 };
    }
    if (signal.band.width() > 2 * LINE_WIDTH)
        return { usual, 0 };
    const int reach =
        sidebands(past, rows, signal.band.centre, { 0, std::min(carrier - room.begin, room.end - 1 - carrier) })
            .reach();
    return { usual.widened(reach * 5 / 4) & room, reach };
}

} // namespace gr::amr
