#include <gnuradio/amr/detector.h>

#include "framer.h"
#include "noise_floor.h"
#include "sidebands.h"
#include "tracker.h"

#include <sstream>
#include <stdexcept>

namespace gr::amr {
namespace {

constexpr int FLOOR_ROWS = 32;          // averaged for each entry in the floor's history
constexpr int CARRIER_TEST_ROWS = 2048; // from one test to the next
constexpr int YOUNG_ROWS = 1024;        // until then, every window improves the floor much
constexpr int KEPT_CELLS = 1 << 23, FEWEST_KEPT_ROWS = 2048;
constexpr double DYNAMIC_RANGE = 1e8; // below the strongest bin lie only the window's leakage and rounding
constexpr float LOWEST_FLOOR = 1e-30f;

void require(bool holds, const char* name, double value, const char* rule)
{
    if (holds && std::isfinite(value))
        return;
    std::ostringstream message;
    message << name << " is " << value << ", but must be " << rule;
    throw std::invalid_argument(message.str());
}

//! Everything that is learnt from one uninterrupted run of samples.
class stream
{
public:
    stream(spectrogram& past, power_image& image, box_finder& finder, const detector_settings& settings,
           stream_place& place, std::deque<frame>& frames)
        : d_pace(settings.sample_rate), d_past(past), d_image(image), d_finder(finder),
          d_tracker(past, d_floor, d_noise, d_pace), d_framer(past, d_noise, settings, place, frames)
    {
    }

    void push(const gr_complex* values, size_t count)
    {
        for (size_t taken = 0; taken < count;) {
            const int64_t end_row = d_next_row + d_pace.window;
            taken += d_past.push(values + taken, count - taken, end_row);
            if (d_past.rows().end == end_row)
                search(end_row, false), serve(false);
        }
    }

    void finish()
    {
        const int64_t whole_rows = d_past.rows().end; // the padded rows would show the cut as a click
        d_past.finish();
        if (whole_rows > d_next_row)
            search(whole_rows, true);
        else if (!pace::ends_full_window(whole_rows))
            d_tracker.update({}, whole_rows, true);
        for (track& signal : d_tracker.tracks()) {
            if (signal.rows.end == whole_rows) {
                signal.rows.end = d_past.rows().end;
                signal.unframed =
                    signal.unframed.empty() ? range{} : signal.unframed | range{ whole_rows, signal.rows.end };
            }
        }
        serve(true);
    }

private:
    void search(int64_t end_row, bool stream_ended)
    {
        const range rows{ d_next_row, end_row };
        const bool is_first = d_floor.empty();
        d_next_row = end_row;
        const range recent{ std::max<int64_t>(1, end_row - pace::FULL_WINDOW), end_row };
        d_past.update_offset(recent);
        if (d_past.offset() != 0.f && d_windows++ % (CARRIER_TEST_ROWS / d_pace.window) == 0)
            d_carrier_at_dc = sidebands(d_past, recent, d_past.hop(), { 0, d_past.bins() / 4 }).reach() > 0;
        if (d_carrier_at_dc)
            d_past.clear_offset();

        const int piece = is_first ? std::clamp<int>(rows.size() / 8, 1, FLOOR_ROWS) : FLOOR_ROWS;
        const std::vector<series> parts = d_image.load(rows, piece);
        series loudest = d_image.spectrum();
        for (const series& part : parts) {
            d_history.add(part, piece);
            for (size_t bin = 0; bin < part.size(); bin++)
                loudest[bin] = std::max(loudest[bin], part[bin]);
        }
        if (end_row <= YOUNG_ROWS || pace::ends_full_window(end_row))
            d_estimate = d_history.estimate();
        d_floor = d_estimate;
        const float lowest = std::max<float>(peak(loudest) / DYNAMIC_RANGE, LOWEST_FLOOR);
        for (float& level : d_floor)
            level = std::max(level, lowest);

        std::vector<box> boxes = d_finder.find(d_floor, !is_first && pace::ends_full_window(end_row));
        d_noise = d_floor;
        if (is_first || rows.size() >= FLOOR_ROWS)
            d_plateau = d_plateaus.find(d_past, d_image, d_floor, loudest);
        if (d_plateau) {
            for (int64_t bin = d_plateau->bins.begin; bin < d_plateau->bins.end; bin++)
                d_noise[bin] = std::min(d_noise[bin], d_plateau->noise);
            if (const auto found = trace(d_past, rows, *d_plateau, d_floor))
                boxes.push_back(*found);
        }
        d_tracker.update(boxes, end_row, stream_ended);
    }

    void serve(bool stream_ended)
    {
        const auto ended = [&](const track& signal) {
            return stream_ended || d_next_row - signal.rows.end > d_tracker.patience(signal);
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

    const pace d_pace;
    spectrogram& d_past;
    power_image& d_image;
    box_finder& d_finder;
    noise_floor d_history;
    series d_estimate, d_floor, d_noise;
    plateau_finder d_plateaus;
    std::optional<plateau> d_plateau;
    tracker d_tracker;
    framer d_framer;
    int64_t d_windows = 0;
    bool d_carrier_at_dc = false;
    int64_t d_next_row = 1; // row 0 is half padding
};

} // namespace

void detector_settings::check() const
{
    require(sample_rate > 0, "sample_rate", sample_rate, "above 0 Hz");
    require(true, "center_freq", center_freq, "a number of Hz");
    require(frame_length >= 64 && frame_length <= 65536, "frame_length", frame_length, "from 64 to 65536");
    require(true, "threshold_db", threshold_db, "a number of dB");
    require(min_bandwidth >= 0, "min_bandwidth", min_bandwidth, "0 Hz or more");
    require(max_bandwidth == 0 || max_bandwidth > min_bandwidth, "max_bandwidth", max_bandwidth,
            "above min_bandwidth, or 0 for no limit");
    require(frames_per_second > 0, "frames_per_second", frames_per_second, "above 0");
}

struct detector::state {
    explicit state(const detector_settings& given)
        : settings(given), ffts(std::max(2 * pace::MOST_BINS, plateau_finder::LARGEST_FFT))
    {
        begin();
    }

    //! Forgets every sample so far.
    void begin()
    {
        if (const int bins = pace(settings.sample_rate).bins; !past || past->bins() != bins) {
            past.emplace(ffts, bins, std::max(FEWEST_KEPT_ROWS, KEPT_CELLS / bins));
            finder.emplace(image.emplace(*past));
        }
        past->reset();
        current.emplace(*past, *image, *finder, settings, place, frames);
    }

    detector_settings settings;
    transforms ffts;
    std::optional<spectrogram> past;
    std::optional<power_image> image;
    std::optional<box_finder> finder;
    stream_place place;
    std::deque<frame> frames;
    std::optional<stream> current;
};

detector::detector(const detector_settings& settings)
{
    settings.check();
    d_state = std::make_unique<state>(settings);
}

detector::~detector() = default;

void detector::push(const gr_complex* samples, size_t count) { d_state->current->push(samples, count); }

void detector::interrupt(double gap)
{
    require(gap >= 0, "gap", gap, "0 s or more");
    if (d_state->past->sample_count())
        d_state->current->finish();
    d_state->place.start = time() + gap;
    d_state->begin();
}

void detector::configure(const detector_settings& settings)
{
    settings.check();
    const detector_settings& old = d_state->settings;
    require(settings.frame_length == old.frame_length, "frame_length", settings.frame_length, "left as it was");
    const bool retuned = settings.sample_rate != old.sample_rate || settings.center_freq != old.center_freq;
    if (retuned)
        interrupt();
    d_state->settings = settings;
    if (retuned)
        d_state->begin();
}

const detector_settings& detector::settings() const { return d_state->settings; }

double detector::time() const
{
    return d_state->place.start + d_state->past->sample_count() / d_state->settings.sample_rate;
}

void detector::finish()
{
    interrupt();
    d_state->place = {};
}

std::deque<frame>& detector::frames() { return d_state->frames; }

} // namespace gr::amr
