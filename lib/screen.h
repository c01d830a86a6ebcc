// Ruling out, in one pass, the slices of a window that hold nothing but noise. Most do.
#pragma once

#include "power_image.h"

#include <map>

namespace gr::amr {

//! The length of slice that is searched after `length`: the next lower power of four, or 0 after one row.
int shorter_slice(int length);

class screen
{
public:
    screen();

    //! Looks at every slice shorter than the window. `weights` is 1 ÷ floor. Returns the mean of power ÷ floor.
    series look(const power_image& image, const series& weights);

    //! The bins in which the slice of `length` rows, `offset` rows into the window, could hold a detection.
    std::vector<range> suspects(int length, int offset) const;

    //! Whether `ratio`, the mean of power ÷ floor over `rows` rows, could hold a detection.
    bool is_suspect(const series& ratio, int rows);

private:
    void look(const power_image& image, range rows, int length, range bins, const float* weights, float* total);

    std::vector<series> d_limits; // for each number of rows, of the mean over them of each size of pool
    struct scale {
        series sums;                  // over each of four slices, in one strip of bins
        series limits;                // of those sums
        std::vector<unsigned> strips; // for each four slices, a bit for each strip that is suspect
    };
    std::map<int, scale> d_scales; // by the length of slice
    series d_scratch;
    range d_bins;
};

} // namespace gr::amr
