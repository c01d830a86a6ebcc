#include "parts.h"

namespace gr::amr {
namespace {

constexpr double SYLLABIC_SWING = 2.7;
constexpr double WIDEST_SLOW_SWEEP = 64; // bins
constexpr double WIDEST_SHIFT = 40;      // tone widths

} // namespace

bool are_parts(const comparison& view, const track& a, const track& b)
{
    const range shared = a.rows & b.rows;
    const double gap = view.bins_of(a).gap(view.bins_of(b)), width = std::max(a.band.width(), b.band.width());
    const bool at_once = shared.size() >= std::min(a.rows.size(), b.rows.size()) / 2, touching = gap <= width / 2;
    // A slow sweep or a slow shift: one stops as the other starts, at the same strength.
    if (std::abs(a.rows.gap(b.rows)) <= 2 && !at_once && gap < 3 * width && width < WIDEST_SLOW_SWEEP &&
        disparity(a.power, b.power) < 1.5)
        return true;
    if (gap > WIDEST_SHIFT * width || !(at_once || touching))
        return false;
    if (std::min(a.rows.size(), b.rows.size()) <= 4 && disparity(a.band.width(), b.band.width()) > 4)
        return false; // a click
    // Keep a bin between them: a window smears each into the next.
    const bool a_is_lower = a.band.centre < b.band.centre;
    const int64_t border = std::lround(a_is_lower ? (a.band.high + b.band.low) / 2 : (b.band.high + a.band.low) / 2);
    const range below{ 0, border }, above{ border + 1, view.past.bins() };
    const range a_bins = view.bins_of(a) & (a_is_lower ? below : above),
                b_bins = view.bins_of(b) & (a_is_lower ? above : below);
    if (a_bins.empty() || b_bins.empty())
        return at_once && disparity(a.band.width(), b.band.width()) < 8;
    const coupling found = view.couple(at_once ? shared : a.rows | b.rows, a_bins, b_bins);
    if (touching && found.swing > SYLLABIC_SWING && (at_once || found.swing > 1.5 * SYLLABIC_SWING) &&
        !(a.band.has_carrier && b.band.has_carrier))
        return true;
    if (!at_once)
        return false;
    // Two transmitters that send the same data have envelopes that ripple alike too, but they keep farther apart.
    const bool related = found.is_certain(CERTAIN) && std::abs(found.correlation) > 0.3 && gap < 0.6 * width;
    if (gap <= 2 * width && view.shared_edges(a, b)) { // one burst, unless shown to be two
        const bool independent = !related && std::abs(found.strength) < 0.1 && found.error < 0.05;
        if (!independent || gap < width / 5 || std::min(a.band.width(), b.band.width()) < LINE_WIDTH ||
            a.band.has_carrier || b.band.has_carrier)
            return true;
    }
    if (!found.is_certain(CERTAIN))
        return false;
    if (gap <= 1.5 * width)
        return found.strength < -0.15 || found.strength > 0.25 || related;
    return std::min(found.strength, found.correlation) < -0.5 && disparity(a.energy, b.energy) < 10;
}

bool have_constant_envelope(const comparison& view, const std::vector<track*>& parts)
{
    if (parts.size() < 3)
        return false;
    const double spacing = std::abs(parts[1]->band.centre - parts[0]->band.centre);
    range rows = parts[0]->rows, bins;
    for (const track* part : parts) {
        if (std::abs(std::remainder(part->band.centre - parts[0]->band.centre, spacing)) > 1)
            return false;
    }
    for (const track* part : parts)
        bins = bins | view.bins_of(*part), rows = rows & part->rows;
    const int size = view.past.channel_size(bins);
    rows = view.usable(rows);
    rows.end = std::min(rows.end, rows.begin + std::max(32, 2 * TESTED_SAMPLES / size));
    if (rows.size() < 2)
        return false;
    series gains(view.past.bins()); // the noise between the parts would only blur the answer
    double total = 0, squares = 0;
    for (const track* part : parts) {
        const range own = view.bins_of(*part).widened(1) & bins;
        std::fill(gains.begin() + own.begin, gains.begin() + own.end, 1.f);
        const double level = std::max(0.0, mean(view.past.envelope(rows, own)) - sum(view.noise, own));
        total += level, squares += level * level;
    }
    const series power = power_of(view.past.extract(rows, bins, size, &gains).values);
    const double noise =
        std::inner_product(&gains[bins.begin], &gains[bins.begin] + bins.size(), &view.noise[bins.begin], 0.0) /
        view.past.bins();
    const double if_independent = 2 - squares / (total * total); // at least
    return mean(power) > 2 * noise && if_independent > 1.2 && kurtosis(power, noise) < 1 + 0.4 * (if_independent - 1);
}

} // namespace gr::amr
