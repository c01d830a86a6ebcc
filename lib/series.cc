#include "series.h"

#include <gnuradio/blocks/rotator.h>
#include <volk/volk.h>

namespace gr::amr {
namespace {

constexpr int LINE_REACH = 2;               // bins on each side that a Hann window spreads a line over
constexpr double FAINTEST_SIDEBANDS = 1e-3; // relative to their carrier; above the window's leakage
constexpr double WIDEST_SKIRTS = 3;

//! The fractional index below which `share` of the running total lies.
double crossing(const std::vector<double>& total, double share)
{
    const double wanted = share * total.back();
    const auto above = std::upper_bound(total.begin(), total.end() - 1, wanted);
    return (above - total.begin()) - 1.5 + (wanted - above[-1]) / std::max(above[0] - above[-1], 1e-300);
}

//! The power outside `line` that has a twin on the other side of `axis`.
double balanced_power(series power, range line, double axis)
{
    std::fill(power.begin() + line.begin, power.begin() + line.end, 0.f);
    power = smoothed(power, 5);
    double total = 0;
    for (int64_t i = 0, twin = std::lround(2 * axis); i < int64_t(power.size()); i++, twin--)
        total += whole(power).holds(twin) ? std::min(power[i], power[twin]) : 0;
    return total;
}

} // namespace

float quantile(series values, double share)
{
    const auto chosen = values.begin() + std::lround(share * (values.size() - 1));
    std::nth_element(values.begin(), chosen, values.end());
    return *chosen;
}

series smoothed(const series& values, int width)
{
    if (width <= 1)
        return values;
    std::vector<double> total(values.size() + 1);
    for (size_t i = 0; i < values.size(); i++)
        total[i + 1] = total[i] + values[i];
    series result(values.size());
    const int64_t count = values.size(), before = width / 2;
    const range inner{ std::min(before, count), std::max(std::min(before, count), count + before - width) };
    for (int64_t i = inner.begin; i < inner.end; i++)
        result[i] = (total[i - before + width] - total[i - before]) * (1.0 / width);
    for (range end : { range{ 0, inner.begin }, range{ inner.end, count } }) {
        for (int64_t i = end.begin; i < end.end; i++) {
            const range part = range{ i - before, i - before + width } & whole(values);
            result[i] = (total[part.end] - total[part.begin]) / part.size();
        }
    }
    return result;
}

series median_filtered(const series& values, int reach)
{
    series result(values.size());
    const range inner = whole(values).widened(-reach);
    if (!inner.empty())
        kernels::rank_columns({ values.data(), 1, 2 * reach + 1, inner.size() }, reach, &result[reach]);
    for (int64_t i = 0; i < int64_t(values.size()); i = i + 1 == inner.begin && !inner.empty() ? inner.end : i + 1) {
        const range part = range{ i, i + 1 }.widened(reach) & whole(values);
        result[i] = quantile(series(values.begin() + part.begin, values.begin() + part.end), 0.5);
    }
    return result;
}

void mix(samples& values, double frequency)
{
    blocks::rotator mixer;
    mixer.set_phase_incr(std::polar(1.f, float(2 * M_PI * frequency)));
    mixer.rotateN(values.data(), values.data(), values.size());
}

series power_of(const samples& values)
{
    series power(values.size());
    volk_32fc_magnitude_squared_32f(power.data(), values.data(), values.size());
    return power;
}

std::vector<range> runs_above_noise(const series& ratio, double looks, double contrast, double evidence)
{
    // The log-likelihood ratio of gamma-distributed powers, in units of the ratio.
    const double slope = 1 - 1 / contrast;
    const float even = std::log(contrast) / slope, cost = evidence / (looks * slope);
    std::vector<range> runs;
    for (int64_t next = 0, count = ratio.size(); next < count;) {
        // Noise makes any branch on its values a guess, so this loop has none until a run is certain.
        range run{ next, next };
        float score = 0;
        for (; next < count && !(score >= cost); next++) {
            const float raised = score + (ratio[next] - even);
            score = std::max(0.f, raised);
            run.begin += (next + 1 - run.begin) & -int64_t(raised <= 0);
        }
        if (!(score >= cost))
            break;
        // From here on, only the fall from the best score counts.
        run.end = next;
        for (float fall = 0; next < count && fall < cost; next++) {
            const float deeper = fall - (ratio[next] - even);
            fall = std::max(0.f, deeper);
            run.end += (next + 1 - run.end) & -int64_t(deeper < 0);
        }
        runs.push_back(run);
    }
    return runs;
}

occupancy occupied(const series& excess, range part)
{
    series power(excess.begin() + part.begin, excess.begin() + part.end);
    for (float& value : power)
        value = std::max(value, 0.f);
    const int64_t top = peak_index(power, whole(power));
    const range line = range{ top, top + 1 }.widened(LINE_REACH) & whole(power);
    const double carrier = sum(power, line), sidebands = sum(power, whole(power)) - carrier;
    if (carrier <= 0)
        return { part.begin - 0.5, part.end - 0.5, part.middle(), false };

    occupancy result;
    result.has_carrier = carrier > sidebands;
    double moment = 0;
    for (int64_t i = line.begin; i < line.end; i++)
        moment += double(i) * power[i];
    if (result.has_carrier && sidebands > FAINTEST_SIDEBANDS * carrier &&
        balanced_power(power, line, moment / carrier) > 0.4 * sidebands) {
        for (int64_t i = line.begin; i < line.end; i++)
            power[i] *= sidebands / carrier;
    }
    std::vector<double> total(power.size() + 1);
    for (size_t i = 0; i < power.size(); i++)
        total[i + 1] = total[i] + power[i];
    const double low = crossing(total, 0.05), high = crossing(total, 0.95);
    const double reach = (high - low) * (WIDEST_SKIRTS - 1) / 2;
    result.low = part.begin + std::max(crossing(total, 0.005), low - reach);
    result.high = part.begin + std::min(crossing(total, 0.995), high + reach);
    result.centre = (result.low + result.high) / 2;
    // One tone of an FSK signal, or a spur on the flank, can dominate too; a carrier sits near the middle.
    const double carrier_at = part.begin + moment / carrier;
    if (result.has_carrier)
        result.line = carrier_at;
    result.has_carrier = result.has_carrier && std::abs(carrier_at - result.centre) < result.width() / 5;
    if (result.has_carrier)
        result.centre = carrier_at;
    return result;
}

} // namespace gr::amr
