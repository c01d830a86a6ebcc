// Ranges of bins or rows, and small statistics over series of power.
#pragma once

#include "kernels.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

namespace gr::amr {

using series = std::vector<float>;
using samples = std::vector<gr_complex>;

//! [begin, end) in bins, rows or samples.
struct range {
    int64_t begin = 0, end = 0;

    int64_t size() const { return std::max<int64_t>(0, end - begin); }
    bool empty() const { return end <= begin; }
    double middle() const { return 0.5 * (begin + end - 1); }
    bool holds(double index) const { return index >= begin - 0.5 && index < end - 0.5; }
    range widened(int64_t margin) const { return { begin - margin, end + margin }; }
    range shifted(int64_t offset) const { return { begin + offset, end + offset }; }
    range operator&(range other) const { return { std::max(begin, other.begin), std::min(end, other.end) }; }
    range operator|(range other) const
    {
        if (empty() || other.empty())
            return empty() ? other : *this;
        return { std::min(begin, other.begin), std::max(end, other.end) };
    }
    //! The distance between two ranges; negative where they overlap.
    int64_t gap(range other) const { return std::max(begin, other.begin) - std::min(end, other.end); }
};

template <class T>
range whole(const std::vector<T>& values)
{
    return { 0, int64_t(values.size()) };
}

inline double from_db(double db) { return std::pow(10.0, db / 10); }
inline double to_db(double power) { return 10 * std::log10(std::max(power, 1e-38)); }

//! The larger of two positive values divided by the smaller.
inline double disparity(double a, double b) { return std::max(a, b) / std::max(std::min(a, b), 1e-38); }

inline double sum(const series& values, range part)
{
    part = part & whole(values);
    return part.empty() ? 0.0 : kernels::sum(&values[part.begin], part.size());
}
inline double mean(const series& values, range part)
{
    return sum(values, part) / std::max<int64_t>(1, (part & whole(values)).size());
}
inline double mean(const series& values) { return mean(values, whole(values)); }

inline int64_t peak_index(const series& values, range part)
{
    return std::max_element(values.begin() + part.begin, values.begin() + part.end) - values.begin();
}
inline float peak(const series& values, range part) { return values[peak_index(values, part)]; }
inline float peak(const series& values) { return peak(values, whole(values)); }

inline int power_of_two_from(double least)
{
    int size = 1;
    while (size < least)
        size *= 2;
    return size;
}

float quantile(series values, double share);

//! The mean of `width` values around each, fewer at the ends.
series smoothed(const series& values, int width);

//! The median of each value and `reach` on either side, fewer at the ends.
series median_filtered(const series& values, int reach);

//! Shifts `values` up by `frequency` cycles a sample.
void mix(samples& values, double frequency);

//! |x|² of each sample.
series power_of(const samples& values);

/*!
 * The stretches of `ratio` (power ÷ noise) that noise does not explain.
 *
 * Each value averages `looks` independent powers. The stretches are the likeliest division into noise and
 * signal `contrast` times as strong, when each stretch costs `evidence` nats.
 */
std::vector<range> runs_above_noise(const series& ratio, double looks, double contrast, double evidence);

//! Where a spectrum's power lies, in fractional bins.
struct occupancy {
    double low = 0, high = 0;
    double centre = 0; //!< a dominant carrier if there is one, otherwise midway
    bool has_carrier = false;
    double line = NAN; //!< a line that holds most of the power, wherever it lies in the band

    double width() const { return high - low; }
    occupancy shifted(double bins) const
    {
        return { low + bins, high + bins, centre + bins, has_carrier, line + bins };
    }
    range bins() const { return { int64_t(std::floor(low + 0.5)), int64_t(std::floor(high + 0.5)) + 1 }; }
};

/*!
 * The band that holds 99% of the power in `part` of `excess`, with two changes that keep it on the modulation.
 * A dominant carrier counts for no more than its sidebands. The band is at most three times the one that
 * holds 90%, so that keying clicks and clipping do not set it.
 */
occupancy occupied(const series& excess, range part);

} // namespace gr::amr
