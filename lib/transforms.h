// GNU Radio's FFTs, planned once for each size.
#pragma once

#include "series.h"

#include <gnuradio/fft/fft.h>

#include <map>
#include <memory>

namespace gr::amr {

class transforms
{
public:
    //! Plans every power of two up to `largest` now, because planning would stall a running radio.
    explicit transforms(int largest);

    //! A forward transform. For an inverse one, read its output backwards.
    fft::fft_complex_fwd& operator[](int size) { return *d_plans.at(size); }

    //! A periodic Hann window whose squares sum to 1, with signs that put DC in bin size / 2.
    const series& window(int size) const { return d_windows.at(size); }

    //! The window that undoes it when half-overlapped pieces are added. It tapers their ends, where cutting out a
    //! band leaves errors.
    const series& dual_window(int size) const { return d_dual_windows.at(size); }

    //! Welch's power spectrum with DC in bin size / 2. White noise reads its power in every bin.
    series spectrum(const samples& values, int size);

private:
    std::map<int, std::unique_ptr<fft::fft_complex_fwd>> d_plans;
    std::map<int, series> d_windows, d_dual_windows;
};

} // namespace gr::amr
