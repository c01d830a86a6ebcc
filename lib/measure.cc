#include "measure.h"

#include "significance.h"

namespace gr::amr {
namespace {

constexpr int FINEST_SPECTRUM = 2048; // bins
constexpr double EDGE_EVIDENCE = 9;   // nats
constexpr double OUTSHONE = 60;       // what lies this far below the signal is not part of it
constexpr double FEWEST_CYCLES = 24;  // duration × bandwidth: fewer leave too few samples to classify

range time_on(const samples& values, double noise, double passband)
{
    series level = power_of(values);
    const double average = mean(level);
    const double quiet = std::max(noise, average / OUTSHONE);
    for (float& value : level)
        value /= quiet;
    const auto runs = runs_above_noise(level, passband, std::clamp(average / quiet, 1.8, 12.0), EDGE_EVIDENCE);
    return runs.empty() ? whole(values) : runs.front() | runs.back();
}

gr_complex rotation(const channel& signal, int64_t dc_bin, size_t sample)
{
    return std::polar(1.f,
                      float(2 * M_PI) * ((dc_bin - signal.centre_bin) * int64_t(sample) % signal.size) / signal.size);
}

} // namespace

measurement measure(transforms& ffts, const samples& values, double density, double passband, double narrowest)
{
    measurement result{ time_on(values, density * passband, passband), 0, passband, 0 };
    const int64_t length = result.on.size();
    // Zeros on each side, so that the window does not hide a short burst's ends.
    const int size = std::clamp(power_of_two_from(length / 6.0), 32, FINEST_SPECTRUM);
    const bool is_short = length < 2 * size;
    samples burst(length + (is_short ? size : 0));
    std::copy_n(&values[result.on.begin], length, &burst[is_short ? size / 2 : 0]);

    series ratio = ffts.spectrum(burst, size), excess(size);
    for (float& value : ratio)
        value /= density;
    const double rows = std::max(1.0, 2.0 * length / size - 1);
    const auto runs = runs_above_noise(ratio, looks_in(rows, 1) / BINS_TO_A_LOOK, 1.8 + 2 / rows, EDGE_EVIDENCE * 0.7);
    if (runs.empty())
        return result;
    for (range run : runs) {
        for (int64_t bin = run.begin; bin < run.end; bin++)
            excess[bin] = ratio[bin] - 1;
    }
    const occupancy band = occupied(excess, runs.front() | runs.back());
    result.centre = (band.centre - size / 2) / size;
    const double width = band.width() / size;
    result.snr = sum(excess, whole(excess)) / size / std::max(width, narrowest);
    result.width = std::max({ width, narrowest, std::min(FEWEST_CYCLES / length, passband) });
    return result;
}

bool is_carrier_of(gr_complex offset, const channel& signal, int64_t dc_bin)
{
    // With the offset along the real axis, amplitude modulation is real, and angle modulation bends the
    // samples round a circle, so that their power falls as their real part rises.
    const gr_complex axis = std::conj(offset) / std::abs(offset);
    double power = 0, along = 0, bend = 0, squares = 0;
    for (size_t i = 0; i < signal.values.size(); i++) {
        const std::complex<double> value = signal.values[i] * axis * std::conj(rotation(signal, dc_bin, i));
        const double level = std::norm(value);
        power += level, squares += level * level, along += value.real() * value.real(), bend += level * value.real();
    }
    const double count = signal.values.size(), spread = squares - power * power / count;
    const double carrier = std::abs(offset), spread_with = spread + 4 * carrier * (bend + carrier * along);
    const bool is_amplitude = along > 0.68 * power && carrier * carrier * count > 0.15 * power;
    return is_amplitude || spread_with < spread + carrier * carrier * power;
}

void restore_offset(gr_complex offset, channel& signal, int64_t dc_bin)
{
    for (size_t i = 0; i < signal.values.size(); i++)
        signal.values[i] += offset * rotation(signal, dc_bin, i);
}

} // namespace gr::amr
