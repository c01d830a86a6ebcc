#include "stream.h"

#include "continuity.h"
#include "sidebands.h"

#include <utility>

namespace gr::amr {
namespace {

constexpr int FLOOR_ROWS = 32;          // averaged for each entry in the floor's history
constexpr int CARRIER_TEST_ROWS = 2048; // from one test to the next
constexpr int KEPT_CELLS = 1 << 23, FEWEST_KEPT_ROWS = 2048;
constexpr double DYNAMIC_RANGE = 1e8; // below the strongest bin lie only the window's leakage and rounding
constexpr float FEWEST_SOUND = 0.5;   // share of the samples, in an entry of the floor's history
constexpr double MOST_BROKEN = 0.01;  // share of the samples, for a plateau to be tested

} // namespace

workspace::workspace(transforms& ffts, int bins)
    : past(ffts, bins, std::max(FEWEST_KEPT_ROWS, KEPT_CELLS / bins)), image(past), finder(image)
{
}

stream::stream(workspace& space, const detector_settings& settings, stream_place& place, std::deque<frame>& frames)
    : d_pace(settings.sample_rate), d_past(space.past), d_image(space.image), d_finder(space.finder),
      d_tracker(d_past, d_floor, d_noise, d_pace), d_framer(d_past, d_noise, settings, place, frames)
{
    d_past.reset();
}

void stream::push(const gr_complex* values, size_t count)
{
    for (size_t taken = 0; taken < count;) {
        // The first floor has only the first window to go by, so that one is full.
        const int64_t end_row = d_next_row + (d_floor.empty() ? pace::FULL_WINDOW : d_pace.window);
        taken += d_past.push(values + taken, count - taken, end_row);
        if (d_past.rows().end == end_row)
            search(end_row, false), serve(false);
    }
}

void stream::finish()
{
    const int64_t whole_rows = d_past.rows().end; // the padded rows would show the cut as a click
    d_past.finish();
    if (whole_rows > d_next_row)
        search(whole_rows, true);
    else if (!d_floor.empty() && !pace::ends_full_window(whole_rows))
        d_tracker.update({}, { whole_rows, whole_rows }, true);
    for (track& signal : d_tracker.tracks()) {
        if (signal.rows.end == whole_rows) {
            signal.rows.end = d_past.rows().end;
            signal.unframed =
                signal.unframed.empty() ? range{} : signal.unframed | range{ whole_rows, signal.rows.end };
        }
    }
    serve(true);
}

void stream::remove_offset(int64_t end_row)
{
    const range recent{ std::max<int64_t>(1, end_row - pace::FULL_WINDOW), end_row };
    d_past.update_offset(recent);
    if (d_past.offset() != 0.f && end_row >= d_carrier_test_row) {
        d_carrier_at_dc = sidebands(d_past, recent, d_past.hop(), { 0, d_past.bins() / 4 }).reach() > 0;
        d_carrier_test_row = end_row + CARRIER_TEST_ROWS;
    }
    if (d_carrier_at_dc)
        d_past.clear_offset();
}

summary stream::load(range rows, int piece)
{
    std::vector<series> parts = d_image.load(rows, piece);
    summary latest{ rows, d_image.spectrum(), d_image.spectrum() };
    range own = range{ 0, piece }.shifted(rows.begin);
    for (series& part : parts) {
        for (size_t bin = 0; bin < part.size(); bin++)
            latest.loudest[bin] = std::max(latest.loudest[bin], part[bin]);
        // Broken samples are missing, not quiet. A floor that sank with them would make a signal of the noise.
        const float sound = 1 - d_past.broken_share(std::exchange(own, own.shifted(piece)));
        if (sound < FEWEST_SOUND)
            continue;
        for (size_t bin = 0; sound < 1 && bin < part.size(); bin++)
            part[bin] /= sound;
        d_history.add(part, piece);
    }
    return latest;
}

void stream::search(int64_t end_row, bool stream_ended)
{
    const range rows{ d_next_row, end_row };
    const bool is_first = d_floor.empty();
    d_next_row = end_row;
    // What changes slowly is judged once in a full window.
    const bool is_full = stream_ended || pace::ends_full_window(end_row);
    if (is_full)
        remove_offset(end_row);

    const summary latest = load(rows, is_first ? std::clamp<int>(rows.size() / 8, 1, FLOOR_ROWS) : FLOOR_ROWS);
    if (d_history.empty()) // every sample so far was broken
        return;
    if (is_full)
        d_estimate = d_history.estimate();
    d_floor = d_estimate;
    const float lowest = std::max<float>(peak(latest.loudest) / DYNAMIC_RANGE, LOWEST_FLOOR);
    for (float& level : d_floor)
        level = std::max(level, lowest);

    std::vector<box> boxes = d_finder.find(d_floor, !is_first && pace::ends_full_window(end_row));
    d_noise = d_floor;
    d_window.extend(latest);
    if (is_first || (is_full && d_window.rows.size() >= FLOOR_ROWS)) {
        const summary window = std::exchange(d_window, {});
        if (d_past.broken_share(window.rows) < MOST_BROKEN) // more would pass for pauses or for modulation
            d_plateau = d_plateaus.find(d_past, d_image, d_floor, window);
    }
    if (d_plateau) {
        for (int64_t bin = d_plateau->bins.begin; bin < d_plateau->bins.end; bin++)
            d_noise[bin] = std::min(d_noise[bin], d_plateau->noise);
        if (const auto found = trace(d_past, rows, *d_plateau, d_floor))
            boxes.push_back(*found);
    }
    d_tracker.update(boxes, rows, stream_ended);
}

void stream::serve(bool stream_ended)
{
    const auto ended = [&](const track& signal) {
        return stream_ended || d_next_row - signal.rows.end > patience(signal, d_pace);
    };
    auto& tracks = d_tracker.tracks();
    tracks.sort([](const track& a, const track& b) { return a.rows.begin < b.rows.begin; });
    std::vector<std::list<track>::iterator> closed;
    for (auto signal = tracks.begin(); signal != tracks.end(); ++signal) {
        const bool is_over = ended(*signal);
        d_framer.serve(*signal, tracks, is_over);
        if (is_over)
            closed.push_back(signal);
    }
    for (auto signal : closed)
        tracks.erase(signal);
}

} // namespace gr::amr
