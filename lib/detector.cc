#include <gnuradio/amr/detector.h>

#include "stream.h"

#include <sstream>
#include <stdexcept>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace gr::amr {
namespace {

//! While it lives, this thread takes denormal numbers for zero. On many x86 CPUs they are a hundred times slower.
struct denormal_guard {
#ifdef __SSE2__
    static constexpr unsigned FLUSH_INPUTS_AND_RESULTS = 0x8040;
    const unsigned before = _mm_getcsr();
    denormal_guard() { _mm_setcsr(before | FLUSH_INPUTS_AND_RESULTS); }
    ~denormal_guard() { _mm_setcsr(before); }
#endif
};

void require(bool holds, const char* name, double value, const char* rule)
{
    if (holds && std::isfinite(value))
        return;
    std::ostringstream message;
    message << name << " is " << value << ", but must be " << rule;
    throw std::invalid_argument(message.str());
}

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
        if (const int bins = pace(settings.sample_rate).bins; !space || space->past.bins() != bins)
            space.emplace(ffts, bins);
        current.emplace(*space, settings, place, frames);
    }

    detector_settings settings;
    transforms ffts;
    std::optional<workspace> space;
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

void detector::claim_memory()
{
    if (d_state->space->past.sample_count() == 0)
        d_state->space->past.claim_memory(), d_state->space->image.claim_memory();
}

void detector::push(const gr_complex* samples, size_t count)
{
    [[maybe_unused]] const denormal_guard guard;
    d_state->current->push(samples, count);
}

void detector::interrupt(double gap)
{
    require(gap >= 0, "gap", gap, "0 s or more");
    if (d_state->space->past.sample_count()) {
        [[maybe_unused]] const denormal_guard guard;
        d_state->current->finish();
    }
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
    return d_state->place.start + d_state->space->past.sample_count() / d_state->settings.sample_rate;
}

void detector::finish()
{
    interrupt();
    d_state->place = {};
}

std::deque<frame>& detector::frames() { return d_state->frames; }

} // namespace gr::amr
