#include "tracker.h"

#include "continuity.h"

#include <utility>

namespace gr::amr {
namespace {

constexpr int PRODUCT_ROWS = 8192;

} // namespace

tracker::tracker(const spectrogram& past, const series& floor, const series& noise, const pace& pace)
    : d_pace(pace), d_joiner(past, floor, noise, pace)
{
}

void tracker::update(const std::vector<box>& boxes, range window, bool stream_ended)
{
    const int64_t end_row = window.end, rows = std::max<int64_t>(window.size(), d_pace.window);
    std::vector<track> sightings(boxes.begin(), boxes.end());
    std::stable_sort(sightings.begin(), sightings.end(),
                     [](const track& a, const track& b) { return a.energy > b.energy; });

    std::vector<std::pair<range, track*>> bands; // side by side, since each sighting is held against them all
    for (track& signal : d_tracks)
        bands.emplace_back(signal.band.bins(), &signal);
    for (track& sighting : sightings) {
        sighting.watched = rows, sighting.seen_by = end_row;
        const range bins = sighting.band.bins();
        std::pair<range, track*>* best = nullptr;
        double best_likeness = 0;
        for (auto& band : bands) {
            if (band.first.gap(bins) > 0)
                continue;
            if (const double found = likeness(*band.second, sighting, d_pace); found > best_likeness)
                best = &band, best_likeness = found;
        }
        if (!best) {
            bands.emplace_back(bins, &d_tracks.emplace_back(std::move(sighting)));
            continue;
        }
        track& signal = *best->second;
        if (std::exchange(signal.seen_by, end_row) != end_row)
            signal.renew(rows);
        signal.absorb(sighting);
        if (signal.is_product && signal.watched > PRODUCT_ROWS) // its source may have gone: judge it afresh
            signal = std::move(sighting);
        best->first = signal.band.bins();
    }
    // Each comparison may err, and a short one more often: between full windows, make only those that cannot wait.
    d_joiner.join(d_tracks, end_row, stream_ended || pace::ends_full_window(end_row));
}

} // namespace gr::amr
