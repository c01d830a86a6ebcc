#include "gathering.h"

#include <cmath>
#include <utility>

namespace gr::amr {
namespace {

constexpr size_t BATCH_FRAMES = 96;
constexpr auto LONGEST_HOLD = std::chrono::milliseconds(250);
constexpr double RECORDING_SPEED = 2, PACE_MEMORY_S = 0.2; // times real time, and how long that is judged over

} // namespace

bool gathering::goes_on(size_t frames, double seconds)
{
    const auto now = clock::now();
    const double elapsed = std::chrono::duration<double>(now - std::exchange(d_last_input, now)).count();
    d_lead = d_lead * std::exp(-elapsed / PACE_MEMORY_S) + seconds - RECORDING_SPEED * elapsed;
    const bool is_recording = seconds > 0 && d_lead > 0;
    if (is_recording && frames > 0 && frames < BATCH_FRAMES && now - d_released <= LONGEST_HOLD)
        return true;
    d_released = now;
    return false;
}

} // namespace gr::amr
