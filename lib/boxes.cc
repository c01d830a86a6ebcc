#include "boxes.h"

#include "bands.h"
#include "significance.h"

#include <volk/volk.h>

#include <utility>

namespace gr::amr {
namespace {

constexpr int DEEPEST_SEARCH = 3;
constexpr double BRIDGED_GAP = 200; // rows × bins: about a hundred symbols of silence
constexpr double TIME_EVIDENCE = 8; // nats, for a band that is already known to hold something
constexpr double OUTSHONE = 100;    // what lies this far below a band's peak is left for the next look

} // namespace

series box_finder::ratio_in(range rows, range bins) const
{
    series total(bins.size());
    kernels::add_rows(d_image.cells(rows, bins), total.data());
    const float share = 1.f / rows.size();
    for (int64_t i = 0; i < bins.size(); i++)
        total[i] *= d_weights[bins.begin + i] * share;
    return total;
}

std::vector<box> box_finder::find(const series& floor, bool with_last)
{
    d_rows = d_image.rows(), d_floor = d_weights = floor;
    d_boxes.clear();
    series steady = d_image.spectrum_between_clicks(floor);
    for (size_t bin = 0; bin < floor.size(); bin++)
        steady[bin] *= d_weights[bin] = 1 / floor[bin];
    const range all = d_image.all_bins();
    if (d_screen.is_suspect(steady, d_rows.size()))
        search(steady, d_rows.size(), d_rows, all, all, 0);
    const series rest = d_screen.look(d_image, d_weights);
    if (d_screen.is_suspect(rest, d_rows.size()))
        search(rest, d_rows.size(), d_rows, all, all, 0);
    series both = std::exchange(d_last_rest, rest);
    if (with_last && 2 * d_rows.size() == pace::FULL_WINDOW) {
        for (size_t bin = 0; bin < both.size(); bin++)
            both[bin] = (both[bin] + rest[bin]) / 2;
        if (d_screen.is_suspect(both, pace::FULL_WINDOW))
            search(both, pace::FULL_WINDOW, d_rows, all, all, 0);
    }
    for (int length = shorter_slice(d_rows.size()); length; length = shorter_slice(length)) {
        for (int offset = 0; offset < d_rows.size(); offset += length) {
            const range slice = range{ offset, offset + length }.shifted(d_rows.begin) & d_rows;
            for (range bins : d_screen.suspects(length, offset)) {
                // What was suspect may have been claimed since.
                if (const series ratio = ratio_in(slice, bins); d_screen.is_suspect(ratio, slice.size()))
                    search(ratio, slice.size(), slice, bins, bins, 0);
            }
        }
    }
    return std::move(d_boxes);
}

std::vector<range> box_finder::times_of(range bins, range within) const
{
    series level(d_rows.size());
    kernels::weigh_rows(d_image.cells(d_rows, bins), &d_weights[bins.begin], level.data());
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

void box_finder::search(const series& ratio, int averaged, range rows, range bins, range seed, int depth)
{
    std::vector<range> bands = find_bands(ratio, averaged);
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
            const range around = band.widened(2 * band.size() + 16) & d_image.all_bins();
            if (settled || depth == DEEPEST_SEARCH)
                claim(time, band);
            else // the band was measured over the wrong time
                search(ratio_in(time, around), time.size(), time, around, band, depth + 1);
        }
    }
}

void box_finder::claim(range rows, range bins)
{
    box found{ rows, bins, ratio_in(rows, bins) };
    const double level = mean(found.excess);
    for (int64_t i = 0; i < bins.size(); i++)
        found.excess[i] = std::max(0.f, found.excess[i] - 1) * d_floor[bins.begin + i];
    // An earlier claim may have taken what made this band show.
    if (level > 1 && evidence_of(looks_in(rows.size(), bins.size()), level) > DETECTION_EVIDENCE / 2)
        d_boxes.push_back(std::move(found));
    d_image.wipe(rows.widened(1) & d_rows, bins.widened(1) & d_image.all_bins(), d_floor);
}

std::optional<box> trace(const spectrogram& past, range rows, const plateau& wide, const series& floor)
{
    const double noise = wide.noise * wide.bins.size(), on = sum(floor, wide.bins);
    const series level = past.envelope(rows, wide.bins);
    box found{ {}, wide.bins, series(floor.begin() + wide.bins.begin, floor.begin() + wide.bins.end), wide.ripple };
    for (int64_t i = 0; i < rows.size(); i++) {
        if (level[i] > std::max(std::sqrt(noise * on), on / 10))
            found.rows = found.rows | range{ i, i + 1 }.shifted(rows.begin);
    }
    if (found.rows.empty())
        return {};
    for (float& value : found.excess)
        value = std::max(0.f, value - wide.noise);
    return found;
}

} // namespace gr::amr
