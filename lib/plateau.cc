#include "plateau.h"

#include "bumps.h"
#include "significance.h"

namespace gr::amr {
namespace {

constexpr double ASSUMED_SNR = 10;      // of a signal that leaves no noise to measure
constexpr double WIDEST_UNTESTED = 0.6; // of the band; receivers' passbands are wider
constexpr float ROUGH_RIPPLE = 100;     // the teeth of a comb
constexpr int SAMPLED_BINS = 256;       // of the whole band, for a quantile
constexpr int RETEST_ROWS = 4096;
constexpr int RETEST_SAMPLES = 1 << 23; // of what was noise
constexpr int TESTED_SAMPLES = 1 << 16;
constexpr double LINE_EVIDENCE = 28; // nats
constexpr double LINE_DEPTH = 0.012; // weaker lines come from converters and resamplers
constexpr int SHORTEST_SYMBOL = 24;  // samples; shorter correlations come from filters

//! Whether `feature` has a spectral line farther than `slowest` cycles a sample from zero.
bool has_line(transforms& ffts, samples feature, int size, double slowest)
{
    const gr_complex average = std::accumulate(feature.begin(), feature.end(), gr_complex()) / float(feature.size());
    for (gr_complex& value : feature)
        value -= average;
    const series power = ffts.spectrum(feature, size), around = smoothed(power, 129);
    const double looks = std::max(1.0, 1.8 * feature.size() / size - 1);
    for (int bin = 0; bin < size; bin++) {
        if (std::abs(bin - size / 2) <= slowest * size + 2 || power[bin] < 2 * around[bin])
            continue;
        const double ratio = power[bin] / std::max(around[bin] - 1.5 * power[bin] / 129, 1e-9 * power[bin]);
        if (evidence_of(looks, ratio) > LINE_EVIDENCE && 1.5 * power[bin] / size > LINE_DEPTH * LINE_DEPTH)
            return true;
    }
    return false;
}

//! The lag of the strongest echo, which is the symbol length where there is a cyclic prefix.
int strongest_lag(transforms& ffts, const samples& values, int size)
{
    const series power = ffts.spectrum(values, size), shape = smoothed(power, size / SHORTEST_SYMBOL);
    const float faintest = 0.1 * peak(shape);
    auto& transform = ffts[size];
    for (int bin = 0; bin < size; bin++)
        transform.get_inbuf()[bin] = (power[bin] - shape[bin]) / std::max(shape[bin], faintest);
    transform.execute();
    const series echo = power_of(samples(transform.get_outbuf(), transform.get_outbuf() + size / 2 + 1));
    return peak_index(echo, { SHORTEST_SYMBOL, size / 2 + 1 });
}

//! The usual E|x|⁴ ÷ (E|x|²)² of short pieces: 2 for Gaussian noise, whatever its gain does and despite clicks.
double usual_kurtosis(const series& power)
{
    constexpr int PIECE = 1024;
    series kurtosis;
    for (size_t first = 0; first + PIECE <= power.size(); first += PIECE) {
        const float* piece = &power[first];
        const double total = std::accumulate(piece, piece + PIECE, 1e-30);
        kurtosis.push_back(PIECE * std::inner_product(piece, piece + PIECE, piece, 0.0) / (total * total));
    }
    return quantile(kurtosis, 0.5);
}

bool is_modulated(transforms& ffts, samples values)
{
    const double level = mean(power_of(values));
    if (values.size() < 4096 || !(level > 0))
        return false;
    for (gr_complex& value : values)
        value /= std::sqrt(level);
    const double kurtosis = usual_kurtosis(power_of(values));
    if (kurtosis < 1.75 || kurtosis > 2.4)
        return true;

    const int size = std::min(plateau_finder::LARGEST_FFT, power_of_two_from(values.size() / 2));
    const int lag = strongest_lag(ffts, values, size);
    samples envelope(values.size()), square(values.size()), fourth(values.size()), echo(values.size() - lag);
    for (size_t i = 0; i < values.size(); i++) {
        envelope[i] = std::norm(values[i]);
        square[i] = values[i] * values[i];
        fourth[i] = square[i] * square[i] / (envelope[i] + 1e-9f);
        if (i < echo.size())
            echo[i] = values[i + lag] * std::conj(values[i]);
    }
    // Hum and gain control move the envelope slowly.
    return has_line(ffts, envelope, size, 0.02) || has_line(ffts, echo, size, 0.25 / lag) ||
           has_line(ffts, square, size, 0) || has_line(ffts, fourth, size, 0);
}

//! The usual ratio of `level` to `floor` over `bins`, at least 1.
float usual_rise(const series& level, const series& floor, range bins, double share)
{
    series ratios;
    for (int64_t bin = bins.begin; bin < bins.end; bin += floor.size() / SAMPLED_BINS)
        ratios.push_back(level[bin] / floor[bin]);
    return std::max(1.f, quantile(ratios, share));
}

//! 1 for each of `bins` on which nothing stands that could pass for the plateau's own modulation, else 0.
series clear_bins(range bins, range top, const series& floor, const series& spectrum, const series& loudest, int rows)
{
    // A plateau that fades or pauses is above its floor everywhere, so compare with what is usual on it.
    const float mean_rise = usual_rise(spectrum, floor, top, 0.4), peak_rise = usual_rise(loudest, floor, top, 0.4);
    const float fading = std::min(mean_rise, 2.f);
    const series broad = smoothed(spectrum, 9);
    series taken(floor.size());
    for (int64_t bin = bins.begin; bin < bins.end; bin++) {
        const float limit = floor[bin] * mean_rise * fading;
        taken[bin] = spectrum[bin] > limit * (2 + 8 / std::sqrt(rows)) ||
                     broad[bin] > limit * (1.4 + 3 / std::sqrt(rows)) ||
                     loudest[bin] > floor[bin] * peak_rise * fading * (2.2 + 60.0 / rows);
    }
    // The skirts of whatever stands there are modulated too.
    const series near = smoothed(taken, 5), around = smoothed(taken, floor.size() / 10);
    series clear(floor.size());
    for (int64_t bin = bins.begin; bin < bins.end; bin++)
        clear[bin] = near[bin] == 0 && around[bin] < 0.2;
    return clear;
}

range above(const series& floor, int64_t from, double level)
{
    range bins{ from, from + 1 };
    while (bins.begin > 0 && floor[bins.begin - 1] > level)
        bins.begin--;
    while (bins.end < int64_t(floor.size()) && floor[bins.end] > level)
        bins.end++;
    return bins;
}

} // namespace

void summary::extend(const summary& next)
{
    rows = rows | next.rows;
    mean.resize(next.mean.size()), loudest.resize(next.mean.size());
    const float share = float(next.rows.size()) / rows.size();
    for (size_t bin = 0; bin < mean.size(); bin++) {
        mean[bin] += share * (next.mean[bin] - mean[bin]);
        loudest[bin] = std::max(loudest[bin], next.loudest[bin]);
    }
}

std::optional<plateau> plateau_finder::find(const spectrogram& past, const power_image& image, const series& floor,
                                            const summary& window)
{
    const auto& [rows, spectrum, loudest] = window;
    const int bins = past.bins();
    const series broad = smoothed(floor, bins * WIDEST_BUMP * 0.8), shape = smoothed(floor, bins / 32);
    const int64_t summit = peak_index(broad, whole(broad));
    const double level = broad[summit];
    const range top = above(shape, summit, level / 2);

    if (top.size() < 0.85 * WIDEST_BUMP * bins) // a channel filter's passband
        return {};

    const range shoulders = top.widened(top.size() / 5) & range{ bins / 32, bins - bins / 32 };
    series beside(floor.begin(), floor.begin() + shoulders.begin);
    beside.insert(beside.end(), floor.begin() + shoulders.end, floor.end());
    const float flank = quantile(beside, 0.4);
    const bool has_flanks = flank < level / 2;
    const plateau found{ has_flanks ? above(shape, summit, std::max(1.3 * flank, level / 300)) : past.all_bins(),
                         has_flanks ? flank : float(level / (1 + ASSUMED_SNR)),
                         float(1 + std::pow(usual_rise(spectrum, floor, top, 0.6), 3) *
                                       usual_rise(loudest, floor, top, 0.6)) };

    const bool is_hump = top.begin > 0 && top.end < bins && level > 2.5 * flank && top.size() < WIDEST_UNTESTED * bins;
    // Between the signals on a passband lies smooth noise.
    int64_t smooth = 0;
    for (int64_t bin = top.begin; bin < top.end; bin++)
        smooth += disparity(spectrum[bin], floor[bin]) < 1.1 + 1.5 / std::sqrt(rows.size());
    if (is_hump && level > 10 * flank && smooth < top.size() / 3)
        return plateau{ found.bins, found.noise, ROUGH_RIPPLE };

    // A receiver's noise never pauses.
    if (quantile(image.course(top, floor), 0.1) < 1 / 2.5)
        return found;

    const series gains = clear_bins(found.bins, top, floor, spectrum, loudest, rows.size());
    double standing = 0, own = 0;
    for (int64_t bin = found.bins.begin; bin < found.bins.end; bin++)
        (gains[bin] ? own : standing) += spectrum[bin];
    const bool same =
        disparity(level, d_level) < 2 && (found.bins & d_bins).size() > 0.8 * (found.bins | d_bins).size();
    if (standing > 1.5 * own || sum(gains, top) < top.size() / 2)
        return same && d_modulated && (d_age += rows.size()) < RETEST_ROWS ? std::optional(found) : std::nullopt;
    if (is_hump && above(shape, summit, level / 2.5).size() < 1.25 * top.size() && standing < own / 8)
        return found;

    d_age += rows.size();
    if (!same || (d_age >= RETEST_ROWS && (d_modulated || d_age >= RETEST_SAMPLES / past.hop()))) {
        const range latest = rows & range{ rows.end - TESTED_SAMPLES / past.hop() - 1, rows.end };
        d_modulated = is_modulated(past.ffts(), past.extract(latest, found.bins, bins, &gains).values);
        d_bins = found.bins, d_level = level, d_age = 0;
    }
    return d_modulated ? std::optional(found) : std::nullopt;
}

} // namespace gr::amr
