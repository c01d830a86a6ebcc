// Ranges of bins or frames, and small statistics over series of power.
#pragma once

#include <gnuradio/gr_complex.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

namespace gr::amr {

using series = std::vector<float>;
using samples = std::vector<gr_complex>;

//! [begin, end) in bins, frames or samples.
struct range {
    int64_t begin = 0, end = 0;

    int64_t size() const { return std::max<int64_t>(0, end - begin); }
    bool empty() const { return end <= begin; }
    range widened(int64_t margin) const { return { begin - margin, end + margin }; }
    range shifted(int64_t offset) const { return { begin + offset, end + offset }; }
    range operator&(range other) const { return { std::max(begin, other.begin), std::min(end, other.end) }; }
};

template <class T>
range whole(const std::vector<T>& values)
{
    return { 0, int64_t(values.size()) };
}

inline double to_db(double power) { return 10 * std::log10(std::max(power, 1e-38)); }

double sum(const series& values, range part);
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

} // namespace gr::amr
