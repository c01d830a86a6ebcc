#include "noise_floor.h"

namespace gr::amr {
namespace {

constexpr int CELL_BINS = 4;
constexpr double QUIET_SHARE = 0.25, QUIET_DEVIATIONS = 0.674; // that quantile of a normal distribution
constexpr double BUMP_DB = 2.5;                                // lower bumps are ripple in the floor
constexpr double DESCENT_DB = 1;   // over an eighth of a bump's width: steeper than a floor falls
constexpr double PASSBAND_DB = 15; // the least that a channel filter rejects
constexpr double FLAT_DB = 0.9;
constexpr int NARROWEST_PASSBAND = 8; // cells
constexpr int SMOOTHING_CELLS = 4;    // on each side

series median_filtered(const series& values, int reach)
{
    series result(values.size());
    const range inner = whole(values).widened(-reach);
    if (!inner.empty())
        kernels::rank_columns({ values.data(), 1, 2 * reach + 1, inner.size() }, reach, &result[reach]);
    for (int64_t i = 0; i < int64_t(values.size()); i = i + 1 == inner.begin && !inner.empty() ? inner.end : i + 1) {
        const range part = range{ i, i + 1 }.widened(reach) & whole(values);
        result[i] = quantile(series(values.begin() + part.begin, values.begin() + part.end), 0.5);
    }
    return result;
}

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

//! Cells that stand out of `level`, with their skirts.
std::vector<bool> bumps(const series& level, double deviation_db)
{
    const int cells = level.size(), lag = cells / 8;
    // Notches, such as a DC blocker's, would hold the ruler down.
    series shape = median_filtered(level, 1), steps;
    for (int i = lag; i < cells; i++)
        steps.push_back(shape[i] - shape[i - lag]);
    const float slope = quantile(steps, 0.5) / lag;
    const int width = noise_floor::WIDEST_BUMP * cells;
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

//! The level of the flat shoulders that a broad signal stands on within `bump`, or -infinity if it has none.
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

} // namespace

//! Whether the total power of `bump` rests at one level for a good part of the time, and sometimes rises well above it.
bool noise_floor::hosts_bursts(range bump) const
{
    series totals;
    for (int64_t entry = 0; entry < entries(); entry++)
        totals.push_back(sum(d_history, bump.shifted(entry * d_cells)));
    const double scatter = 1 / std::sqrt(looks_in(d_rows, bump.size() * CELL_BINS / 2)),
                 rest = quantile(totals, QUIET_SHARE);
    const auto resting = std::count_if(totals.begin(), totals.end(),
                                       [&](float total) { return disparity(total, rest) < 1.04 + 2 * scatter; });
    return resting >= std::max(2.0, QUIET_SHARE * totals.size()) && peak(totals) > (1.6 + 6 * scatter) * rest;
}

//! Lowers the cells of bumps that are noise seen through a channel filter, known by the signals that stand on them.
void noise_floor::lower_passbands(const series& level, std::vector<bool>& raised) const
{
    for (range bump; bump.begin < int64_t(level.size()); bump.begin = bump.end + 1) {
        for (bump.end = bump.begin; bump.end < int64_t(level.size()) && raised[bump.end];)
            bump.end++;
        if (bump.size() < NARROWEST_PASSBAND)
            continue;
        const range sides = bump.widened(1) & whole(level);
        const float outside = std::min(level[sides.begin], level[sides.end - 1]);
        const series cells(level.begin() + bump.begin, level.begin() + bump.end);
        float passband = shoulder_of(level, bump, outside);
        const float top = quantile(cells, 0.85);
        const auto within = [&](float db) {
            return std::count_if(cells.begin(), cells.end(), [&](float c) { return c > top - db; });
        };
        const bool is_flat = top > outside + PASSBAND_DB && within(4) > 0.7 * within(PASSBAND_DB);
        if (!std::isfinite(passband) && is_flat && hosts_bursts(bump))
            passband = top;
        for (int64_t cell = bump.begin; cell < bump.end; cell++)
            raised[cell] = level[cell] > passband + 1.5 * FLAT_DB;
    }
}

void noise_floor::add(const series& spectrum, int rows)
{
    if (!d_added) {
        d_rows = rows, d_cells = spectrum.size() / CELL_BINS;
        d_history.resize(HISTORY * d_cells);
    }
    float* cells = &d_history[d_added++ % HISTORY * d_cells];
    for (int64_t i = 0; i < d_cells; i++)
        cells[i] = std::accumulate(&spectrum[i * CELL_BINS], &spectrum[i * CELL_BINS] + CELL_BINS, 0.f) / CELL_BINS;
}

series noise_floor::steady_level_db(double& deviation_db) const
{
    const double looks = looks_in(d_rows, CELL_BINS);
    // The Wilson-Hilferty quantile of a gamma distribution.
    const double bias = std::pow(1 - 1 / (9 * looks) - QUIET_DEVIATIONS / (3 * std::sqrt(looks)), 3);
    deviation_db = 4.34 * 1.4 / std::sqrt(looks * entries());
    series level(d_cells);
    kernels::rank_columns({ d_history.data(), d_cells, entries(), d_cells }, std::lround(QUIET_SHARE * (entries() - 1)),
                          level.data());
    for (float& value : level)
        value = float(10 / M_LN10) * std::log(std::max(value / float(bias), 1e-37f));
    return level;
}

series noise_floor::estimate() const
{
    double deviation_db;
    const series level = steady_level_db(deviation_db);
    std::vector<bool> raised = bumps(level, deviation_db);
    lower_passbands(level, raised);
    series places, quiet;
    for (size_t cell = 0; cell < level.size(); cell++) {
        if (!raised[cell]) {
            places.push_back((cell + 0.5) * CELL_BINS - 0.5);
            quiet.push_back(level[cell]);
        }
    }
    series floor(level.size() * CELL_BINS, from_db(quantile(level, 0)));
    if (quiet.empty())
        return floor;
    quiet = median_filtered(quiet, SMOOTHING_CELLS * std::max(1, int(2 * deviation_db)));
    // Straight lines between cells would cut the corners of a filter's steep edges.
    const series middle = quiet;
    for (size_t i = 1; i < middle.size(); i++) {
        if (places[i] - places[i - 1] == CELL_BINS && std::abs(middle[i] - middle[i - 1]) > FLAT_DB)
            for (size_t side : { i - 1, i })
                quiet[side] = std::max({ quiet[side], middle[i - 1], middle[i] });
    }
    for (size_t bin = 0, next = 0; bin < floor.size(); bin++) {
        while (next + 1 < places.size() && places[next] < bin)
            next++;
        const size_t last = next ? next - 1 : 0;
        const float along = std::clamp((bin - places[last]) / std::max(1.f, places[next] - places[last]), 0.f, 1.f);
        floor[bin] = std::exp((quiet[last] + along * (quiet[next] - quiet[last])) * float(M_LN10 / 10));
    }
    // The window leaks each end of the band into the other.
    const float ends = std::max(floor.front(), floor.back());
    std::fill_n(floor.begin(), 2, ends), std::fill_n(floor.rbegin(), 2, ends);
    return floor;
}

} // namespace gr::amr
