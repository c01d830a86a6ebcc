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
    for (int phase = 0; phase < d_phases; phase++) {
        for (int tap = 0; tap < d_taps; tap++)
            d_filters.insert(d_filters.end(), 2,
                             kernel((tap - d_taps / 2 + 1 - (phase + 0.5) / d_phases) * density(step)) * density(step));
    }
}

void resampler::read(double first, int count, gr_complex* out) const
{
    for (int i = 0; i < count; i++) {
        const double position = first + i * d_step;
        const size_t index = position;
        const int phase = (position - index) * d_phases;
        // VOLK 2.5's unaligned complex-by-real dot product makes aligned loads and crashes.
        const float* values = reinterpret_cast<const float*>(&d_padded[index + d_taps / 2 + 1]);
        const float* taps = &d_filters[2 * phase * d_taps];
        float lanes[8] = {};
        for (int tap = 0; tap < 2 * d_taps; tap += 8) {
            for (int lane = 0; lane < 8; lane++)
                lanes[lane] += values[tap + lane] * taps[tap + lane];
        }
        out[i] = { lanes[0] + lanes[2] + lanes[4] + lanes[6], lanes[1] + lanes[3] + lanes[5] + lanes[7] };
    }
}

} // namespace gr::amr
