// The Hann-windowed FFT of each frame of the STFT.
#pragma once

#include "../series.h"
#include "kernels.h"

#include <gnuradio/fft/fft.h>

#include <array>

namespace gr::amr {

/*!
 * The window and the first radix-4 step are one pass, and four FFTs a quarter as long do the rest. These fit in the
 * nearest cache, which saves a third of the time at 8,192 bins.
 */
class frame_transform
{
public:
    explicit frame_transform(int bins);

    //! Transforms the two halves of a frame.
    void run(const gr_complex* older, const gr_complex* newer);

    //! DC is bin bins / 2. White noise reads its power in every bin.
    gr_complex operator[](int bin) { return d_quarters[bin % 4].get_outbuf()[(bin / 4 + d_size / 2) % d_size]; }
    void pack(packed* bins);

private:
    const int d_size;          // of a quarter
    series d_cosines, d_sines; // over a quarter of a turn
    std::array<fft::fft_complex_fwd, 4> d_quarters;
};

} // namespace gr::amr
