#include "track.h"

namespace gr::amr {
namespace {

constexpr double STOPPED_S = 0.008; // of silence
constexpr float MEMORY = 0.8;       // from one full window to the next

} // namespace

track::track(const box& found)
    : rows(found.rows), unframed(found.rows), extent(found.bins), spectrum(found.excess), ripple(found.ripple),
      d_recent_rows(found.rows.size())
{
    for (float& value : spectrum)
        value *= rows.size();
    rows_on = rows.size();
    energy = energy_in(extent);
    power = energy / d_recent_rows;
    band = occupied(spectrum, whole(spectrum)).shifted(extent.begin);
}

void track::absorb(const track& other)
{
    const double shared = double((rows & other.rows).size()) / other.rows.size();
    d_recent_rows += other.d_recent_rows * (1 - shared);
    // Within this track's rows, the other is as likely to fall into a pause as any row is.
    rows_on += other.rows_on * (1 - shared * rows_on / std::max<double>(rows.size(), rows_on));
    // A faint skirt or tail adds to the spectrum, but says nothing of when the signal was on.
    if (shared < 0.5 || other.energy > energy / 30) {
        rows = rows | other.rows;
        unframed = unframed | other.unframed;
    }
    spectrum.insert(spectrum.begin(), std::max<int64_t>(0, extent.begin - other.extent.begin), 0.f);
    extent = extent | other.extent;
    spectrum.resize(extent.size());
    for (int64_t bin = other.extent.begin; bin < other.extent.end; bin++)
        spectrum[bin - extent.begin] += other.spectrum[bin - other.extent.begin];
    energy += other.energy;
    power = energy_in(extent) / d_recent_rows;
    band = occupied(spectrum, whole(spectrum)).shifted(extent.begin);
    seen_by = std::max(seen_by, other.seen_by);
    ripple = std::max(ripple, other.ripple);
}

double track::median_bin() const
{
    double left = energy_in(extent) / 2;
    size_t bin = 0;
    for (; bin + 1 < spectrum.size() && left > spectrum[bin]; bin++)
        left -= spectrum[bin];
    return extent.begin + bin - 0.5 + std::min(1.0, left / std::max(spectrum[bin], 1e-37f));
}

bool track::has_stopped(int64_t row, const pace& pace) const
{
    return pace.is_prompt && !reported && row - rows.end > STOPPED_S * pace.rows_per_second &&
           !is_as_narrow_as_speech(pace);
}

void track::renew(int window)
{
    const float kept = std::pow(MEMORY, float(window) / pace::FULL_WINDOW);
    watched += window;
    for (float& value : spectrum)
        value *= kept;
    d_recent_rows *= kept;
}

} // namespace gr::amr
