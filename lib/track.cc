#include "track.h"

namespace gr::amr {
namespace {

constexpr float MEMORY = 0.8; // from one window to the next

} // namespace

track::track(const box& found, int bins)
    : rows(found.rows), unframed(found.rows), extent(found.bins), spectrum(bins), ripple(found.ripple),
      d_recent_rows(found.rows.size())
{
    for (int64_t i = 0; i < extent.size(); i++)
        spectrum[extent.begin + i] = found.excess[i] * rows.size();
    energy = sum(spectrum, extent);
    power = energy / d_recent_rows;
    band = occupied(spectrum, extent);
}

void track::absorb(const track& other)
{
    const double shared = double((rows & other.rows).size()) / other.rows.size();
    d_recent_rows += other.d_recent_rows * (1 - shared);
    // A faint skirt or tail adds to the spectrum, but says nothing of when the signal was on.
    if (shared < 0.5 || other.energy > energy / 30) {
        rows = rows | other.rows;
        unframed = unframed | other.unframed;
    }
    extent = extent | other.extent;
    for (int64_t bin = other.extent.begin; bin < other.extent.end; bin++)
        spectrum[bin] += other.spectrum[bin];
    energy += other.energy;
    power = sum(spectrum, extent) / d_recent_rows;
    band = occupied(spectrum, extent);
    ripple = std::max(ripple, other.ripple);
}

void track::fade()
{
    for (int64_t bin = extent.begin; bin < extent.end; bin++)
        spectrum[bin] *= MEMORY;
    d_recent_rows *= MEMORY;
}

} // namespace gr::amr
