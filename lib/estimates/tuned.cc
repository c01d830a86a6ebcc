#include "../fourier.h"

#include <gnuradio/amr/estimates.h>

#include <cstring>

namespace gr::amr {
namespace {

constexpr int GROUP = 16, FEWEST_BANDS = 32; // FFT bins in a band, where there are enough
constexpr int TAPER = 16;                    // this share of the frame is tapered at each end
constexpr double OCCUPIED_SHARE = 0.99;
constexpr double CHANNEL_REACH = 0.6, LEAST_OVERSAMPLING = 2.1; // in bandwidths
constexpr double SURE_EVIDENCE = 30;                            // nats, at which further features are not tried
constexpr double LINEAR_RIPPLE = 0.08;
constexpr int ENOUGH_SAMPLES = 2048;
constexpr double NO_POWER = 1e-30;

//! A frame's spectrum, smoothed by a triangle two bands wide. Unlike a box, that keeps a tone's centroid.
struct spectrum {
    samples bins; //!< in the FFT's order, of the frame ÷ scale
    series bands; //!< lowest frequency first; they sum to the power of the frame ÷ scale
    double scale;
    double spread; //!< of one band of noise, relative to its mean
};

//! The bits of the largest part. Those of NaN and infinity are the highest of all.
int32_t peak_bits(const gr_complex* values, int count)
{
    int32_t peak = 0;
    for (int i = 0; i < 2 * count; i++) {
        int32_t bits;
        std::memcpy(&bits, reinterpret_cast<const float*>(values) + i, sizeof bits);
        peak = std::max(peak, bits & INT32_MAX);
    }
    return peak;
}

VECTORISED spectrum spectrum_of(const gr_complex* values, int count)
{
    const int size = power_of_two_from(std::max(count, FEWEST_BANDS)), bands = std::max(FEWEST_BANDS, size / GROUP);
    const int group = size / bands, taper = std::max(1, count / TAPER);
    samples frame(values, values + count);
    float* parts = reinterpret_cast<float*>(frame.data());
    if (peak_bits(values, count) >> 23 == 0xff)
        std::replace_if(
            parts, parts + 2 * count, [](float part) { return !std::isfinite(part); }, 0);
    const int exponent = std::clamp((peak_bits(frame.data(), count) >> 23) - 127, -126, 126);
    const float gain = std::ldexp(1.f, -exponent);
    for (int i = 0; i < 2 * count; i++)
        parts[i] *= gain;
    float lost = 0;
    for (int i = 0; i < std::min(taper, count / 2); i++) {
        const float place = (i + 0.5f) / taper, weight = place * place * (3 - 2 * place);
        frame[i] *= weight, frame[count - 1 - i] *= weight;
        lost += 2 * (1 - weight * weight);
    }
    frame.resize(size);

    spectrum result{ forward(frame), series(bands), std::ldexp(1.0, exponent),
                     std::sqrt(size / (1.35 * group * count)) };
    const float unit = 1 / (float(size) * (count - lost)), slope = 1.f / group;
    for (int band = 0; band < bands; band++) {
        const gr_complex* bins = &result.bins[(band ^ bands / 2) * group];
        float total = 0, upper = 0;
#pragma GCC unroll 1
        for (int bin = 0; bin < group; bin++) {
            const float power = bins[bin].real() * bins[bin].real() + bins[bin].imag() * bins[bin].imag();
            total += power, upper += power * bin;
        }
        result.bands[band] += unit * (total - upper * slope);
        result.bands[(band + 1) & (bands - 1)] += unit * upper * slope;
    }
    return result;
}

//! From the first to the last value that is `least` or more.
int64_t span_from(const series& values, float least)
{
    const auto reaches = [&](float value) { return value >= least; };
    return std::find_if(values.rbegin(), values.rend(), reaches).base() -
           std::find_if(values.begin(), values.end(), reaches);
}

int64_t occupied_bands(const series& power)
{
    const double tail = sum(power, whole(power)) * (1 - OCCUPIED_SHARE) / 2;
    int64_t low = 0, high = power.size() - 1;
    for (double below = power[low]; below < tail; below += power[++low]) {
    }
    for (double above = power[high]; above < tail; above += power[--high]) {
    }
    return high - low + 1;
}

//! Smoothed in proportion, so that a chance peak does not set the level.
double half_power_share(const series& power)
{
    series strong = power;
    std::replace_if(
        strong.begin(), strong.end(), [least = peak(power) / 8](float value) { return value < least; }, 0);
    const series level = smoothed(power, occupied_bands(strong) / 5 | 1);
    return double(span_from(level, peak(level) / 2)) / power.size();
}

//! First a level that is surely noise, then the mean of all that is near it.
double noise_of(const spectrum& frame, const series& level)
{
    const float quiet = quantile(level, 0.1) * (1 + 3.5 * frame.spread);
    double total = 0, count = 0;
    for (size_t band = 0; band < level.size(); band++)
        total += frame.bands[band] * (level[band] <= quiet), count += level[band] <= quiet;
    return total / std::max(count, 1.0);
}

//! The variance of the power, over the square of its mean.
double ripple_of(const samples& values)
{
    float total = 1e-30, squares = 0;
    for (const gr_complex value : values) {
        const float power = value.real() * value.real() + value.imag() * value.imag();
        total += power, squares += power * power;
    }
    return double(squares) * values.size() / total / total - 1;
}

double symbol_rate_of(const samples& bins, int count, const tuned_estimate& found, const clock_search& search)
{
    // The signal alone, centred and sampled about as the detector's frames are.
    const int size = bins.size(), centre = std::lround(found.carrier * size);
    const int reach = std::min<int>(std::lround(CHANNEL_REACH * found.bandwidth * size), size / 2);
    samples channel(power_of_two_from(std::min(LEAST_OVERSAMPLING * found.bandwidth, 2.0) * size));
    for (int bin = -reach; bin < reach; bin++) // reversed, which makes the transform an inverse
        channel[-bin & (channel.size() - 1)] = bins[(centre + bin) & (size - 1)] * (1.f / size);
    channel = forward(channel);
    const double rate = double(channel.size()) / size;
    const int tapered = count * rate / TAPER * 2 / 3; // the last third is nearly whole
    // A wide signal has symbols to spare, and would cost the most.
    const int kept = std::min(int(count * rate) - 2 * tapered, std::max(ENOUGH_SAMPLES, count / 2));
    const auto first = channel.begin() + (int(count * rate) - kept) / 2;
    channel = samples(first, first + kept);
    symbol_clock clock;
    std::optional<symbol_clock::line> line;
    // Where the envelope ripples, the frequency has spikes, whose harmonics fold back and pass for a clock.
    const auto is_sought = [&](clock_feature feature) {
        return std::count(search.features.begin(), search.features.end(), feature);
    };
    const bool is_linear =
        is_sought(clock_feature::steps) && ripple_of(channel) > LINEAR_RIPPLE + 3 * std::pow(10, -found.snr_db / 10);
    for (const clock_feature feature : search.features) {
        if (is_linear && feature != clock_feature::power && feature != clock_feature::steps)
            continue;
        clock.add(channel, rate, feature);
        line = clock.estimate(found.bandwidth, search);
        // A slow line, or one far above the −3 dB bandwidth, may be a harmonic of one that another feature shows.
        if (line && line->evidence > SURE_EVIDENCE && line->rate > 0.4 * found.bandwidth &&
            (feature == clock_feature::deviation || line->rate < 1.5 * found.bandwidth_3db))
            break;
    }
    return line ? line->rate : NAN;
}

} // namespace

tuned_estimate estimate_tuned(const gr_complex* values, int count, const clock_search* search)
{
    const spectrum frame = spectrum_of(values, count);
    const int bands = frame.bands.size();
    const series level = smoothed(frame.bands, 5);
    const double noise = noise_of(frame, level), unit = frame.scale * frame.scale;
    series excess(bands);
    double signal = 0, moment = 0;
    for (int band = 0; band < bands; band++) {
        excess[band] = level[band] > noise * (1 + 3 * frame.spread) ? std::max(frame.bands[band] - noise, 0.0) : 0;
        signal += excess[band], moment += excess[band] * (double(band) / bands - 0.5);
    }
    // Noise alone is the whole band, with no power.
    const double occupied = signal > 0 ? occupied_bands(excess) : bands;
    const double least = std::max(noise * occupied * unit / 1e3, NO_POWER), power = std::max(signal * unit, least);
    tuned_estimate found{ signal > 0 ? moment / signal : 0,
                          occupied / bands,
                          signal > 0 ? half_power_share(excess) : 1,
                          to_db(power),
                          to_db(power / least / 1e3),
                          NAN };
    if (search && signal > 0)
        found.symbol_rate = symbol_rate_of(frame.bins, count, found, *search);
    return found;
}

double half_power_width(const gr_complex* values, int count)
{
    return half_power_share(spectrum_of(values, count).bands);
}

} // namespace gr::amr
