#include "bumps.h"

namespace gr::amr {
namespace {

constexpr double BUMP_DB = 2.5;  // lower bumps are ripple in the floor
constexpr double DESCENT_DB = 1; // over an eighth of a bump's width: steeper than a floor falls

//! `pick` of each `width` values in a row, by doubling the width that each covers.
template <class Pick>
series sliding(series values, int width, Pick pick)
{
    series wider;
    for (int covered = 1, step; covered < width; covered += step, values.swap(wider)) {
        step = std::min(covered, width - covered);
        wider.resize(values.size() - step);
        std::transform(values.begin() + step, values.end(), values.begin(), wider.begin(), pick);
    }
    return values;
}

//! The highest that a flat ruler of `width` cells reaches when pushed up from below.
series opened(const series& level, int width)
{
    series lowest = sliding(level, width, [](float a, float b) { return std::min(a, b); });
    lowest.insert(lowest.begin(), width - 1, -INFINITY);
    lowest.insert(lowest.end(), width - 1, -INFINITY);
    return sliding(std::move(lowest), width, [](float a, float b) { return std::max(a, b); });
}

} // namespace

std::vector<bool> bumps(const series& level, double deviation_db)
{
    const int cells = level.size(), lag = cells / 8;
    // Notches, such as a DC blocker's, would hold the ruler down.
    series shape = median_filtered(level, 1), steps;
    for (int i = lag; i < cells; i++)
        steps.push_back(shape[i] - shape[i - lag]);
    const float slope = quantile(steps, 0.5) / lag;
    const int width = WIDEST_BUMP * cells;
    series tilted(cells);
    for (int i = 0; i < cells; i++)
        tilted[i] = shape[i] - slope * i;
    const series flat_base = opened(shape, width), tilted_base = opened(tilted, width);
    const auto stands_out = [&](int i) {
        return level[i] > std::max(flat_base[i], tilted_base[i] + slope * i) + BUMP_DB + 2 * deviation_db;
    };

    std::vector<bool> raised(cells);
    for (int first = 0, last; first < cells; first = last + 1) {
        for (last = first; last < cells && stands_out(last);)
            last++;
        if (last == first)
            continue;
        const int step = std::max(1, (last - first) / 8);
        int low = std::max(0, first - 1), high = std::min(cells - 1, last);
        while (low > 0 && shape[std::max(0, low - step)] < shape[low] - DESCENT_DB && first - low < last - first + 1)
            low--;
        while (high < cells - 1 && shape[std::min(cells - 1, high + step)] < shape[high] - DESCENT_DB &&
               high - last < last - first)
            high++;
        // The cells where the descent ends anchor the bridge, unless the band ends on the bump itself.
        std::fill(raised.begin() + (first ? low + 1 : 0), raised.begin() + (last < cells ? high : cells), true);
    }
    return raised;
}

float shoulder_of(const series& level, range bump, float outside)
{
    const series cells(level.begin() + bump.begin, level.begin() + bump.end);
    const int64_t summit = peak_index(median_filtered(cells, 2), whole(cells));
    const float top = median_filtered(cells, 2)[summit];
    float best = -INFINITY;
    int64_t most = std::max<int64_t>(5, bump.size() / 4);
    for (float height : cells) {
        const auto is_level = [&](float value) { return std::abs(value - height) < FLAT_DB; };
        const int64_t left = std::count_if(cells.begin(), cells.begin() + summit, is_level);
        const int64_t right = std::count_if(cells.begin() + summit, cells.end(), is_level);
        if (height > outside + PASSBAND_DB && height < top - 2 * BUMP_DB && std::min(left, right) >= 2 &&
            left + right > most)
            best = height, most = left + right;
    }
    return best;
}

} // namespace gr::amr
