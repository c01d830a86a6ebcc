#include "resampler.h"

namespace gr::amr {
namespace {

constexpr double CUTOFF = 0.3;      // of the output rate, at half amplitude
constexpr int LOBES = 8;            // of the sinc, on each side
constexpr int TABLE_STEPS = 512;    // to a lobe
constexpr double TIMING_STEPS = 96; // to an output sample: errors stay 45 dB down

//! A Hann-windowed sinc at `lobes` zero crossings from its middle.
float kernel(double lobes)
{
    static const series table = [] {
        series values{ 1 };
        for (int i = 1; i <= LOBES * TABLE_STEPS; i++) {
            const double angle = M_PI * i / TABLE_STEPS;
            values.push_back(std::sin(angle) / angle * (0.5 + 0.5 * std::cos(angle / LOBES)));
        }
        return values;
    }();
    return table[std::min<size_t>(std::abs(lobes) * TABLE_STEPS + 0.5, table.size() - 1)];
}

//! Zero crossings of the sinc to an input sample.
double density(double step) { return std::min(1.0, 2 * CUTOFF / step); }

} // namespace

resampler::resampler(const samples& input, double step)
    : d_step(step), d_taps((int(2 * LOBES / density(step)) + 9) / 8 * 8), d_phases(std::ceil(TIMING_STEPS / step)),
      d_padded(input.size() + 2 * d_taps)
{
    std::copy(input.begin(), input.end(), d_padded.begin() + d_taps);
    d_filters.resize(2 * d_phases * d_taps);
    const double scale = density(step);
    for (int phase = 0, i = 0; phase < d_phases; phase++) {
        const double first = 1 - d_taps / 2 - (phase + 0.5) / d_phases;
        for (int tap = 0; tap < d_taps; tap++, i += 2)
            d_filters[i] = d_filters[i + 1] = kernel((first + tap) * scale) * scale;
    }
}

void resampler::read(double first, int count, gr_complex* out) const
{
    std::vector<int> starts(count), phases(count);
    for (int i = 0; i < count; i++) {
        const double position = first + i * d_step;
        starts[i] = position;
        phases[i] = (position - starts[i]) * d_phases;
    }
    // VOLK 2.5's unaligned complex-by-real dot product makes aligned loads and crashes.
    kernels::interpolate(&d_padded[d_taps / 2 + 1], d_filters.data(), d_taps, starts.data(), phases.data(), count, out);
}

} // namespace gr::amr
