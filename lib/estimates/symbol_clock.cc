#include "clock_features.h"

#include "../significance.h"

#include <cstring>

namespace gr::amr {
namespace {

constexpr size_t SHORTEST_FRAME = 96;  // samples
constexpr double EVIDENCE = 19;        // nats that a line needs; noise reaches this in about one frame of 10,000
constexpr double BACKGROUND_BINS = 81; // before padding
constexpr int BLOCK = 16;              // bins that share a background
constexpr int LOWEST_BIN = 10;

//! Combines each value with those within `reach` of it.
template <class Combine>
series around(const series& values, int reach, bool wraps, Combine combine)
{
    const int size = values.size();
    series padded(size + 2 * reach);
    for (int i = 0; i < reach; i++) {
        padded[reach - 1 - i] = values[wraps ? size - 1 - i % size : i % size];
        padded[reach + size + i] = values[wraps ? i % size : size - 1 - i % size];
    }
    std::copy(values.begin(), values.end(), padded.begin() + reach);
    series result(padded.begin(), padded.begin() + size);
    for (int lag = 1; lag <= 2 * reach; lag++) {
        for (int i = 0; i < size; i++)
            result[i] = combine(result[i], padded[i + lag]);
    }
    return result;
}

//! Each bin's power over that of the bins around it, after padding to `size`.
template <class T>
series lines(std::vector<T> values, int size)
{
    constexpr bool wraps = std::is_same_v<T, gr_complex>;
    const int reach = std::lround(BACKGROUND_BINS * size / values.size() / BLOCK / 2), width = 2 * reach + 1;
    const T mean = std::accumulate(values.begin(), values.end(), T{}) / float(values.size());
    for (T& value : values)
        value -= mean;
    values.resize(size);
    const samples bins = forward(values);
    series power(wraps ? size : size / 2), level(power.size() / BLOCK);
    float total = 0;
    for (size_t bin = 0; bin < power.size(); bin++)
        total += power[bin] = bins[bin].real() * bins[bin].real() + bins[bin].imag() * bins[bin].imag() + 1e-30f;

    // The geometric mean ignores lines but collapses beside a filter's edge, so it only says what to cut down.
    // A float's bits are its logarithm, near enough.
    for (size_t block = 0; block < level.size(); block++) {
        int32_t bits[BLOCK], sum = 0;
        std::memcpy(bits, &power[block * BLOCK], sizeof bits);
        for (int32_t value : bits)
            sum += value >> 4;
        level[block] = sum;
    }
    static_assert(BLOCK == 1 << 4);
    series typical = around(level, reach, wraps, std::plus{});
    for (float& value : typical) {
        const int32_t bits = value / width;
        std::memcpy(&value, &bits, sizeof value);
    }
    typical = around(typical, reach, wraps, [](float a, float b) { return std::max(a, b); });
    for (size_t block = 0; block < level.size(); block++) {
        float sum = 0;
#pragma GCC unroll 1
        for (int bin = 0; bin < BLOCK; bin++)
            sum += std::min(power[block * BLOCK + bin], 10 * typical[block]);
        level[block] = sum / (BLOCK * width);
    }
    level = around(level, reach, wraps, std::plus{});
    for (size_t block = 0; block < level.size(); block++) {
        const float scale = 1 / (level[block] + 1e-6f * total / power.size());
        for (int bin = 0; bin < BLOCK; bin++)
            power[block * BLOCK + bin] *= scale;
    }
    return power;
}

//! For each symbol rate, the ratio of the line in the square that would pair with the strongest.
series pair_spacing(samples values, int size, int multiple)
{
    for (gr_complex& value : values)
        value *= value;
    series ratio = lines(std::move(values), size), paired(size / 2);
    const int strongest = peak_index(ratio, whole(ratio)), step = strongest < size / 2 ? -multiple : multiple;
    for (int offset = -8; offset <= 8; offset++) // it is no pair with itself
        ratio[(strongest + offset) & (size - 1)] = 1;
    for (int rate = 0; rate < size / 2; rate++)
        paired[rate] = ratio[(strongest + step * rate) & (size - 1)];
    return paired;
}

VECTORISED series ratios_of(const samples& values, int size, clock_feature feature)
{
    if (feature == clock_feature::msk_pair || feature == clock_feature::oqpsk_pair)
        return pair_spacing(values, size, feature == clock_feature::msk_pair ? 1 : 2);
    return lines(swell(values, feature), size);
}

//! Positive floats are ordered as their bits are, and the search for the largest integer is vectorised.
VECTORISED int64_t highest_in(const series& values, range part)
{
    int32_t highest = 0;
    for (int64_t i = part.begin; i < part.end; i++) {
        int32_t bits;
        std::memcpy(&bits, &values[i], sizeof bits);
        highest = std::max(highest, bits);
    }
    const auto is_it = [&](const float& value) { return !std::memcmp(&value, &highest, sizeof value); };
    return std::find_if(&values[part.begin], &values[part.end - 1], is_it) - values.data();
}

} // namespace

VECTORISED series spectral_lines(const series& values, int size) { return lines(values, size); }
VECTORISED series spectral_lines(const samples& values, int size) { return lines(values, size); }

void symbol_clock::add(const samples& values, double frame_rate, clock_feature feature)
{
    if (values.size() < SHORTEST_FRAME)
        return;
    const int size = 2 * power_of_two_from(values.size());
    series ratio = ratios_of(values, size, feature);
    const double step = frame_rate / size;
    if (!d_bins)
        d_bins = ratio.size(), d_step = step;
    ratios& gathered = d_ratios[feature];
    if (!gathered.frames++ && step == d_step && int(ratio.size()) == d_bins) {
        gathered.total = std::move(ratio);
        return;
    }
    gathered.total.resize(d_bins);
    for (int bin = 0; bin < d_bins; bin++) {
        const double place = bin * (d_step / step);
        const size_t below = std::min<double>(place, ratio.size());
        gathered.total[bin] +=
            below + 1 < ratio.size() ? ratio[below] + (ratio[below + 1] - ratio[below]) * (place - below) : 1;
    }
}

std::optional<symbol_clock::line> symbol_clock::estimate(double bandwidth, const clock_search& search) const
{
    if (!d_bins || !(bandwidth > 0))
        return {};
    const auto bin_of = [&](double share) { return int64_t(std::min<double>(share * bandwidth / d_step + 1, d_bins)); };
    const range plausible{ std::max<int64_t>(LOWEST_BIN, bin_of(search.slowest)), bin_of(search.fastest) };
    const auto strongest_in = [&](range bins) {
        line best{ 0, 0 };
        for (const clock_feature feature : search.features) {
            const auto found = d_ratios.find(feature);
            if (found == d_ratios.end() || bins.empty())
                continue;
            const auto& [total, frames] = found->second;
            const int64_t bin = highest_in(total, bins);
            const double mean = std::max(1.0, double(total[bin]) / frames);
            if (const double evidence = evidence_of(frames, mean); evidence > best.evidence)
                best = { bin * d_step, evidence };
        }
        return best;
    };
    const line best = strongest_in(plausible);
    if (best.evidence < EVIDENCE)
        return {};
    // Sharp edges make harmonics of the clock that can stand out more than the clock does.
    for (const int divisor : { 5, 4, 3, 2 }) {
        const int64_t bin = std::lround(best.rate / d_step / divisor);
        if (strongest_in(range{ bin - 1, bin + 2 } & plausible).evidence > std::max(EVIDENCE, best.evidence / 2))
            return line{ best.rate / divisor, best.evidence };
    }
    return best;
}

} // namespace gr::amr
