#include "boxes.h"

#include "bands.h"
#include "noise_floor.h"

#include <volk/volk.h>

namespace gr::amr {
namespace {

constexpr int DEEPEST_SEARCH = 3;
constexpr int CLICK_PARTS = 16;     // of the band; a click raises most of them
constexpr double BRIDGED_GAP = 200; // rows × bins: about a hundred symbols of silence
constexpr double TIME_EVIDENCE = 8; // nats, for a band that is already known to hold something
constexpr double OUTSHONE = 100;    // what lies this far below a band's peak is left for the next look

//! Whether a slice could hold a detection. Most cannot, and this test is vectorised.
bool worth_searching(series level, int rows)
{
    for (int pooled = 1; level.size() >= 4; pooled *= 2) {
        const double spread = 0.6 * DETECTION_EVIDENCE / looks_in(rows, pooled);
        const float limit = pooled * (1 + std::sqrt(2 * spread) + 2 * spread / 3);
        int over = 0;
        for (float value : level)
            over += value > limit;
        if (over)
            return true;
        for (size_t i = 0; i < level.size() / 2; i++)
            level[i] = level[2 * i] + level[2 * i + 1];
        level.resize(level.size() / 2);
    }
    return false;
}

} // namespace

void box_finder::load(range rows)
{
    d_rows = rows;
    d_image.resize(rows.size() * d_past.bins());
    for (int64_t index = rows.begin; index < rows.end; index++)
        d_past.power(index, d_past.all_bins(), row(index));
}

series box_finder::spectrum(range rows, range bins) const
{
    series total(bins.size());
    for (int64_t index = rows.begin; index < rows.end; index++)
        volk_32f_x2_add_32f(total.data(), total.data(), row(index) + bins.begin, total.size());
    volk_32f_s32f_normalize(total.data(), rows.size(), total.size());
    return total;
}

std::vector<box> box_finder::find(const series& floor)
{
    d_floor = floor;
    d_boxes.clear();
    for (int64_t index = d_rows.begin; index < d_rows.end; index++)
        volk_32f_x2_divide_32f(row(index), row(index), floor.data(), floor.size());
    const range all = d_past.all_bins();
    search(spectrum_between_clicks(), d_rows, all, all, 0);
    for (int64_t length = power_of_two_from(d_rows.size()); length >= 1; length = length == 2 ? 1 : length / 4) {
        for (int64_t first = d_rows.begin; first < d_rows.end; first += length) {
            const range slice = range{ first, first + length } & d_rows;
            if (const series ratio = spectrum(slice, all); worth_searching(ratio, slice.size()))
                search(ratio, slice, all, all, 0);
        }
    }
    return std::move(d_boxes);
}

series box_finder::spectrum_between_clicks() const
{
    const int bins = d_past.bins(), part = bins / CLICK_PARTS;
    series levels, parts(CLICK_PARTS);
    for (int64_t index = d_rows.begin; index < d_rows.end; index++) {
        for (int i = 0; i < CLICK_PARTS; i++)
            volk_32f_accumulator_s32f(&parts[i], row(index) + i * part, part);
        levels.push_back(quantile(parts, 0.3));
    }
    const float limit = 2 * quantile(levels, 0.75);
    series total(bins);
    int count = 0;
    for (int64_t index = d_rows.begin; index < d_rows.end; index++) {
        if (levels[index - d_rows.begin] <= limit)
            volk_32f_x2_add_32f(total.data(), total.data(), row(index), bins), count++;
    }
    volk_32f_s32f_normalize(total.data(), count, bins);
    return total;
}

std::vector<range> box_finder::times_of(range bins, range within) const
{
    series level(d_rows.size());
    for (int64_t index = d_rows.begin; index < d_rows.end; index++)
        volk_32f_accumulator_s32f(&level[index - d_rows.begin], row(index) + bins.begin, bins.size());
    const range part = within.shifted(-d_rows.begin);
    const float quiet = std::max<double>(bins.size(), peak(level, part) / OUTSHONE);
    const double contrast = std::clamp(mean(level, part) / quiet, 1.9, 4.0);
    volk_32f_s32f_normalize(level.data(), quiet, level.size());

    std::vector<range> times;
    for (range run : runs_above_noise(level, looks_in(1, bins.size()), contrast, TIME_EVIDENCE)) {
        run = run.shifted(d_rows.begin);
        if (!times.empty() && times.back().gap(run) <= BRIDGED_GAP / bins.size())
            times.back().end = run.end;
        else
            times.push_back(run);
    }
    times.erase(std::remove_if(times.begin(), times.end(), [&](range time) { return (time & within).empty(); }),
                times.end());
    return times;
}

void box_finder::search(const series& ratio, range rows, range bins, range seed, int depth)
{
    std::vector<range> bands = find_bands(ratio, rows.size());
    series excess = ratio;
    for (float& value : excess)
        value -= 1;
    std::stable_sort(bands.begin(), bands.end(), [&](range a, range b) { return sum(excess, a) > sum(excess, b); });

    for (range band : bands) {
        const range core = (occupied(excess, band).bins() & band).shifted(bins.begin);
        band = band.shifted(bins.begin);
        if ((core & seed).empty())
            continue;
        for (range time : times_of(core, rows)) {
            const bool settled = (time & rows).size() >= 0.8 * (time | rows).size();
            const range around = band.widened(2 * band.size() + 16) & d_past.all_bins();
            if (settled || depth == DEEPEST_SEARCH)
                claim(time, band);
            else // the band was measured over the wrong time
                search(spectrum(time, around), time, around, band, depth + 1);
        }
    }
}

void box_finder::claim(range rows, range bins)
{
    box found{ rows, bins, spectrum(rows, bins) };
    const double level = mean(found.excess);
    for (int64_t i = 0; i < bins.size(); i++)
        found.excess[i] = std::max(0.f, found.excess[i] - 1) * d_floor[bins.begin + i];
    // An earlier claim may have taken what made this band show.
    if (level > 1 && looks_in(rows.size(), bins.size()) * (level - 1 - std::log(level)) > DETECTION_EVIDENCE / 2)
        d_boxes.push_back(std::move(found));
    rows = rows.widened(1) & d_rows, bins = bins.widened(1) & d_past.all_bins();
    for (int64_t index = rows.begin; index < rows.end; index++)
        std::fill(row(index) + bins.begin, row(index) + bins.end, 1.f);
}

std::vector<box> box_finder::trace(const plateau& wide, const series& floor) const
{
    const double noise = wide.noise * wide.bins.size(), on = sum(floor, wide.bins);
    const series level = d_past.envelope(d_rows, wide.bins);
    range rows;
    for (int64_t i = 0; i < d_rows.size(); i++) {
        if (level[i] > std::max(std::sqrt(noise * on), on / 10))
            rows = rows | range{ i, i + 1 }.shifted(d_rows.begin);
    }
    if (rows.empty())
        return {};
    box found{ rows, wide.bins, series(floor.begin() + wide.bins.begin, floor.begin() + wide.bins.end), wide.ripple };
    for (float& value : found.excess)
        value = std::max(0.f, value - wide.noise);
    return { found };
}

} // namespace gr::amr
