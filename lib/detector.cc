#include <gnuradio/amr/detector.h>

#include "framer.h"
#include "noise_floor.h"
#include "sidebands.h"
#include "tracker.h"

#include <sstream>
#include <stdexcept>

namespace gr::amr {
namespace {

constexpr int WINDOW_ROWS = 256; // searched at a time
constexpr int FLOOR_ROWS = 32;   // averaged for each entry in the floor's history
constexpr int CARRIER_TEST_WINDOWS = 8;
constexpr int FEWEST_BINS = 1024, MOST_BINS = 8192;
constexpr double WIDEST_BIN_HZ = 3200;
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

const detector_settings& checked(const detector_settings& s)
{
    require(s.sample_rate > 0, "sample_rate", s.sample_rate, "above 0 Hz");
    require(true, "center_freq", s.center_freq, "a number of Hz");
    require(s.frame_length >= 64 && s.frame_length <= 65536, "frame_length", s.frame_length, "from 64 to 65536");
    require(true, "threshold_db", s.threshold_db, "a number of dB");
    require(s.min_bandwidth >= 0, "min_bandwidth", s.min_bandwidth, "0 Hz or more");
    require(s.max_bandwidth == 0 || s.max_bandwidth > s.min_bandwidth, "max_bandwidth", s.max_bandwidth,
            "above min_bandwidth, or 0 for no limit");
    require(s.frames_per_second > 0, "frames_per_second", s.frames_per_second, "above 0");
    return s;
}

//! Everything that is learnt from one stream.
class stream
{
public:
    stream(spectrogram& past, box_finder& finder, const detector_settings& settings, std::deque<frame>& frames)
        : d_past(past), d_finder(finder), d_tracker(past, d_floor, d_noise, settings.sample_rate),
          d_framer(past, d_noise, settings, frames)
    {
    }

    void advance()
    {
        if (d_past.rows().end - d_next_row >= WINDOW_ROWS)
            search(d_past.rows().end), serve(false);
    }

    void finish()
    {
        const int64_t whole_rows = d_past.rows().end; // the padded rows would show the cut as a click
        d_past.finish();
        if (whole_rows > d_next_row)
            search(whole_rows);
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
    void search(int64_t end_row)
    {
        const range rows{ d_next_row, end_row }, bins = d_past.all_bins();
        const bool is_first = d_floor.empty();
        d_next_row = end_row;
        d_past.update_offset(range{ end_row - WINDOW_ROWS, end_row } & range{ 1, end_row });
        if (d_past.offset() != 0.f && d_windows++ % CARRIER_TEST_WINDOWS == 0)
            d_carrier_at_dc = sidebands(d_past, rows, d_past.hop(), d_past.bins() / 4).reach() > 0;
        if (d_carrier_at_dc)
            d_past.clear_offset();
        d_finder.load(rows);

        const int piece = is_first ? std::clamp<int>(rows.size() / 8, 1, FLOOR_ROWS) : FLOOR_ROWS;
        const series spectrum = d_finder.spectrum(rows, bins);
        series loudest = spectrum;
        for (int64_t first = rows.begin; first + piece <= rows.end; first += piece) {
            const series part = d_finder.spectrum({ first, first + piece }, bins);
            d_history.add(part, piece);
            for (size_t bin = 0; bin < part.size(); bin++)
                loudest[bin] = std::max(loudest[bin], part[bin]);
        }
        d_floor = d_history.estimate();
        const float lowest = std::max<float>(peak(loudest) / DYNAMIC_RANGE, LOWEST_FLOOR);
        for (float& level : d_floor)
            level = std::max(level, lowest);

        std::vector<box> boxes = d_finder.find(d_floor);
        d_noise = d_floor;
        if (is_first || rows.size() >= FLOOR_ROWS)
            d_plateau = d_plateaus.find(d_past, rows, d_floor, spectrum, loudest);
        if (d_plateau) {
            for (int64_t bin = d_plateau->bins.begin; bin < d_plateau->bins.end; bin++)
                d_noise[bin] = std::min(d_noise[bin], d_plateau->noise);
            for (box& found : d_finder.trace(*d_plateau, d_floor))
                boxes.push_back(std::move(found));
        }
        d_tracker.update(boxes);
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

    spectrogram& d_past;
    box_finder& d_finder;
    noise_floor d_history;
    series d_floor, d_noise;
    plateau_finder d_plateaus;
    std::optional<plateau> d_plateau;
    tracker d_tracker;
    framer d_framer;
    int64_t d_windows = 0;
    bool d_carrier_at_dc = false;
    int64_t d_next_row = 1; // row 0 is half padding
};

} // namespace

struct detector::state {
    explicit state(const detector_settings& given)
        : settings(checked(given)),
          bins(
              std::max(FEWEST_BINS, power_of_two_from(std::min<double>(MOST_BINS, given.sample_rate / WIDEST_BIN_HZ)))),
          ffts(std::max(2 * bins, plateau_finder::LARGEST_FFT)),
          past(ffts, bins, std::max(FEWEST_KEPT_ROWS, KEPT_CELLS / bins)), finder(past)
    {
        current.emplace(past, finder, settings, frames);
    }

    const detector_settings settings;
    const int bins;
    transforms ffts;
    spectrogram past;
    box_finder finder;
    std::deque<frame> frames;
    std::optional<stream> current;
};

detector::detector(const detector_settings& settings) : d_state(std::make_unique<state>(settings)) {}
detector::~detector() = default;

void detector::push(const gr_complex* samples, size_t count)
{
    for (size_t taken = 0; taken < count; d_state->current->advance())
        taken += d_state->past.push(samples + taken, count - taken);
}

void detector::finish()
{
    d_state->current->finish();
    d_state->past.reset();
    d_state->current.emplace(d_state->past, d_state->finder, d_state->settings, d_state->frames);
}

std::deque<frame>& detector::frames() { return d_state->frames; }

} // namespace gr::amr
