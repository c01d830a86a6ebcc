#include "products.h"

#include "sidebands.h"

namespace gr::amr {
namespace {

constexpr int STEADY_ROWS = 32;
constexpr int SHORT_BURST_ROWS = 64;

} // namespace

bool is_sideband(const comparison& view, const track& weak, const track& main)
{
    const range rows = weak.rows & main.rows & view.past.rows();
    if (!main.band.has_carrier || weak.power > main.power || rows.size() < 0.7 * weak.rows.size())
        return false;
    const int64_t distance = std::lround(std::abs(weak.band.centre - main.band.centre));
    const range distances = range{ distance, distance + 1 }.widened(weak.band.width() / 2);
    // A short burst leaves too few rows to prove a tone's phase, but chance seldom mirrors a line so exactly.
    if (weak.band.width() < LINE_WIDTH && weak.power * 3 < main.power && rows.size() < SHORT_BURST_ROWS &&
        view.has_twin(weak, main, main.band.centre, 2))
        return true;
    return view.has_twin(weak, main, main.band.centre, 6) &&
           sidebands(view.past, rows, main.band.centre, distances).lie_at(distances);
}

bool is_outburst(const comparison& view, const track& weak, const track& main)
{
    const range own = view.bins_of(main), bins = view.bins_of(weak);
    if (weak.energy * 4 > main.energy || (weak.rows & main.rows.widened(2)).size() < 0.9 * weak.rows.size() ||
        own.gap(bins) > 1.5 * own.size())
        return false;
    if (weak.power * 4 > main.power && own.gap(bins) > own.size() / 10) // a neighbour's burst
        return false;
    if (weak.rows.size() < STEADY_ROWS && weak.rows.end == view.past.rows().end) // too early to say that it is brief
        return false;
    const range rows =
        main.rows & view.past.rows() & range{ weak.rows.end - TESTED_ROWS / 2, weak.rows.end + TESTED_ROWS / 4 };
    const int64_t side = own.size() * 2 / 5 + 1;
    const range flank =
        weak.band.centre < main.band.centre ? range{ own.begin, own.begin + side } : range{ own.end - side, own.end };
    const range flank_only =
        flank.gap(bins) >= 0 ? flank : flank.shifted(weak.band.centre < main.band.centre ? side : -side) & own;
    const series level = view.past.envelope(rows, flank_only), spill = view.past.envelope(rows, bins);
    const double noise = sum(view.noise, bins);
    double weighted = 0, weights = 0;
    const range during = (weak.rows & rows).shifted(-rows.begin);
    if (during.size() >= STEADY_ROWS) { // what is steady for long has a transmitter of its own
        const series course = smoothed(series(spill.begin() + during.begin, spill.begin() + during.end), 4);
        if (quantile(course, 0.2) - noise > (mean(course) - noise) / 2.5)
            return false;
    }
    for (int64_t i = during.begin; i < during.end; i++) {
        const double weight = std::max(0.0, spill[i] - 1.5 * noise);
        weighted += weight * level[i], weights += weight;
    }
    // One chance row of a narrow band proves nothing.
    return weighted > (1.4 + 3 / std::sqrt(during.size() * side + 1e-9)) * weights * mean(level);
}

bool is_click(const track& weak, const track& main)
{
    const auto is_at = [&](int64_t edge) {
        return (weak.rows & range{ edge, edge }.widened(CLICK_REACH + 1)).size() == weak.rows.size();
    };
    return weak.rows.size() <= CLICK_REACH + 1 && (is_at(main.rows.begin) || is_at(main.rows.end)) &&
           weak.energy * 8 < main.energy && weak.extent.gap(main.extent) <= 0;
}

bool follows(const comparison& view, const track& weak, const track& main)
{
    if (weak.power * 6 > main.power || (weak.rows & main.rows.widened(3)).size() < 0.9 * weak.rows.size())
        return false;
    const bool flickers_on_skirt =
        weak.extent.gap(main.extent) <= 0 && weak.power * 30 < main.power && weak.rows.size() < main.rows.size() / 2;
    if (flickers_on_skirt || (view.shared_edges(main, weak) == 2 && weak.power * 60 < main.power))
        return true;

    const range rows =
        weak.rows.widened(2) & view.past.rows() & range{ weak.rows.end - TESTED_ROWS, weak.rows.end + 2 };
    if (rows.empty())
        return false;
    const series strong = view.past.envelope(rows, view.bins_of(main));
    const bool keyed = *std::min_element(strong.begin(), strong.end()) < peak(strong) / 4;
    // Switching a signal inside a row spreads its power with the square of the distance.
    const double distance = std::max(1.0, view.bins_between(weak, main) - (weak.band.width() + main.band.width()) / 3);
    if (weak.power / weak.band.width() < 0.3 * peak(strong) / (distance * distance) &&
        (weak.rows.size() <= 4 || (keyed && weak.band.width() > 6 * main.band.width())))
        return true;
    if (!keyed)
        return false;
    const coupling found = view.couple(weak.rows & main.rows, view.bins_of(weak), view.bins_of(main));
    return found.is_certain(CERTAIN + 1) && found.strength > 0.15;
}

bool is_harmonic(const comparison& view, const track& weak, const track& main)
{
    if ((weak.rows & main.rows.widened(3)).size() < 0.9 * weak.rows.size())
        return false;
    // Limiting I and Q makes the orders -3, 5, -7 and so on; unequal I and Q make -1; amplifiers make the rest.
    const double offset = main.band.centre - view.past.hop();
    for (int order : { -1, -3, 5, -7, 9, -11, 13, 3, -5, 2, -2 }) {
        const double miss =
            std::abs(std::remainder(weak.band.centre - view.past.hop() - order * offset, view.past.bins()));
        const double spread = std::abs(order) * main.band.width();
        if (weak.power * 5 < main.power && miss < 1 + spread / 2 && weak.band.width() < 2 * spread + 4 &&
            view.coherence(weak, main, order) > 0.25)
            return true;
    }
    return false;
}

} // namespace gr::amr
