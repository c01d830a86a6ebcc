#include "screen.h"

#include "bands.h"
#include "significance.h"

namespace gr::amr {
namespace {

constexpr int SLICES = 4;        // to the next longer one
constexpr int STRIP = 1024;      // bins that are screened together, so that their sums stay in the nearest cache
constexpr int WIDEST_POOL = 256; // bins
constexpr double POOL_EVIDENCE = 0.6 * DETECTION_EVIDENCE; // a signal seldom lies square on a pool
constexpr double LEAST_RATIO = 1.35;                       // find_bands takes anything lower for noise

//! What noise stays below in pools of 1, 2, 4 and more bins, when each bin is the mean of `rows` rows.
series limits_for(int rows)
{
    series limits;
    for (int pool = 1; pool <= WIDEST_POOL; pool *= 2) {
        const double spread = POOL_EVIDENCE / looks_in(rows, pool), ratio = 1 + std::sqrt(2 * spread) + 2 * spread / 3;
        limits.push_back(pool * std::max(ratio, LEAST_RATIO));
        if (ratio < LEAST_RATIO)
            break;
    }
    return limits;
}

} // namespace

int shorter_slice(int length)
{
    int shorter = 1;
    while (shorter * SLICES < length)
        shorter *= SLICES;
    return length > 1 ? shorter : 0;
}

screen::screen() : d_limits(1), d_scratch(SLICES * STRIP)
{
    for (int rows = 1; rows <= power_image::MOST_ROWS; rows++)
        d_limits.push_back(limits_for(rows));
    for (int length = 1; length < power_image::MOST_ROWS; length *= SLICES) {
        scale& sums = d_scales[length] = { series(SLICES * STRIP), d_limits[length], {} };
        for (float& limit : sums.limits)
            limit *= length;
    }
}

series screen::look(const power_image& image, const series& weights)
{
    const range rows = image.rows();
    d_bins = image.all_bins();
    for (auto& [length, sums] : d_scales)
        sums.strips.assign(rows.size() / (SLICES * length) + 1, 0);
    series ratio(d_bins.size());
    for (int64_t bin = 0; bin < d_bins.end; bin += STRIP)
        look(image, rows, std::max(1, shorter_slice(rows.size())), { bin, bin + STRIP }, &weights[bin], &ratio[bin]);
    for (float& value : ratio)
        value *= 1.f / rows.size();
    return ratio;
}

//! Screens `rows`, which are up to four slices of `length`, and writes their sum to `total`.
void screen::look(const power_image& image, range rows, int length, range bins, const float* weights, float* total)
{
    scale& own = d_scales.at(length);
    const int slices = (rows.size() + length - 1) / length;
    if (length == 1) {
        kernels::scale_rows(image.cells(rows, bins), weights, own.sums.data(), total);
    } else {
        for (int slice = 0; slice < slices; slice++) {
            look(image, range{ 0, length }.shifted(rows.begin + slice * length) & rows, length / SLICES, bins, weights,
                 &own.sums[slice * STRIP]);
        }
        std::fill_n(total, STRIP, 0.f);
        kernels::add_rows({ own.sums.data(), STRIP, slices, STRIP }, total);
    }
    // The limits do not hold for a slice that the end of the stream cut short.
    if (rows.size() % length || kernels::any_pool_exceeds(own.sums.data(), slices * STRIP, own.limits.data(),
                                                          own.limits.size(), d_scratch.data()))
        own.strips[(rows.begin - image.rows().begin) / (SLICES * length)] |= 1u << bins.begin / STRIP;
}

std::vector<range> screen::suspects(int length, int offset) const
{
    std::vector<range> spans;
    unsigned strips = d_scales.at(length).strips[offset / (SLICES * length)];
    for (int64_t bin = 0; strips; bin += STRIP, strips >>= 1) {
        const range span = range{ bin, bin + STRIP }.widened(2 * WIDEST_POOL) & d_bins;
        if (!(strips & 1))
            continue;
        if (!spans.empty() && spans.back().end >= span.begin)
            spans.back().end = span.end;
        else
            spans.push_back(span);
    }
    return spans;
}

bool screen::is_suspect(const series& ratio, int rows)
{
    d_scratch.resize(std::max(d_scratch.size(), ratio.size()));
    const series& limits = d_limits[rows];
    return kernels::any_pool_exceeds(ratio.data(), ratio.size(), limits.data(), limits.size(), d_scratch.data());
}

} // namespace gr::amr
