#include "noise_floor.h"

#include "bumps.h"
#include "significance.h"

namespace gr::amr {
namespace {

constexpr int CELL_BINS = 4;
constexpr double QUIET_SHARE = 0.25, QUIET_DEVIATIONS = 0.674; // that quantile of a normal distribution
constexpr int NARROWEST_PASSBAND = 8;                          // cells
constexpr int SMOOTHING_CELLS = 4;                             // on each side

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
