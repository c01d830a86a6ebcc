#include "skirts.h"

namespace gr::amr {
namespace {

constexpr double HIGHEST_LOBES = 0.2; // of the signal's density, one width from it; square pulses reach 0.06
constexpr double FAR_BELOW = 60;      // as a ratio of powers
constexpr double LIKE_TWIN = 2.5;

//! Whether power falls away on both sides of `main` as the first lobes of square pulses do. Neighbours leave gaps.
bool has_first_lobes(const comparison& view, const track& main)
{
    const range rows = main.rows & view.past.rows() & range{ main.rows.end - TESTED_ROWS / 4, main.rows.end };
    const int64_t step = std::lround(0.6 * main.band.width()), axis = std::lround(main.median_bin());
    const auto share = [&](int steps) { // of the power of `main`, around so many steps from its axis
        const range bins = range{ 0, step }.shifted(axis + (steps > 0 ? steps * step : (steps - 1) * step + 1));
        return (bins & view.past.all_bins()).size() < step
                   ? NAN
                   : (mean(view.past.envelope(rows, bins)) - sum(view.noise, bins)) / main.power;
    };
    const auto falls = [&](int side) { // beyond the end of the band, nothing says otherwise
        const double first = share(side), second = share(2 * side);
        return !(first < 1 / 400.0 || first > 1 / 20.0 || second > 0.7 * first || second < 0.1 * first);
    };
    return step > 0 && step < view.past.bins() / 4 && falls(1) && falls(-1);
}

} // namespace

bool is_skirt(const comparison& view, const track& weak, const track& main)
{
    const range rows = weak.rows & main.rows & view.past.rows(), bins = view.bins_of(weak);
    if (weak.power * 8 > main.power || rows.size() < 0.7 * weak.rows.size())
        return false;
    const bool faint = weak.power < 1.8 * sum(view.noise, bins), far_below = weak.power * FAR_BELOW < main.power;
    const auto has_twin = [&](double tolerance) { return view.has_twin(weak, main, main.band.centre, tolerance); };
    // Once `main` has taken in a lobe its band is lopsided, and only its median still marks the axis of the others.
    const auto has_twin_lobe = [&] { return view.has_twin(weak, main, main.median_bin(), LIKE_TWIN); };

    // Lobes fall with the square of the distance. A wide patch's mean is that at the geometric mean of its edges.
    const double widths_away = view.bins_between(weak, main) / main.band.width();
    const double nearest = std::max(widths_away / 4, widths_away - weak.band.width() / main.band.width() / 2);
    const double level = weak.power / weak.band.width() / (HIGHEST_LOBES * main.power / main.band.width());
    if (faint && level * widths_away * widths_away < 1)
        return true;
    const bool shares_an_edge = view.shares_an_edge(weak, main);
    // Any one of these signs can be a real neighbour's by chance.
    if (far_below && level * nearest * widths_away < 1 &&
        shares_an_edge + has_first_lobes(view, main) + has_twin_lobe() >= 2)
        return true;
    if (shares_an_edge && weak.extent.gap(main.extent) <= bins.size() / 2 && has_twin_lobe())
        return true;

    if (widths_away > (faint ? 12 : 4) || !has_twin(3))
        return false;
    const bool line = weak.band.width() < LINE_WIDTH;
    if (faint || (far_below && (line || weak.extent.gap(main.extent) <= 0) && has_twin(1.6)))
        return true;
    const coupling found = view.couple(rows, bins, view.twin_of(weak, main.band.centre));
    return found.is_certain(CERTAIN) && std::max(std::abs(found.strength), std::abs(found.correlation)) > 0.1;
}

} // namespace gr::amr
