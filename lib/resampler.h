// Low-pass interpolation at any ratio.
#pragma once

#include "series.h"

namespace gr::amr {

//! Reads a series at any instant, through a filter that passes ±0.25 of the output rate and stops at ±0.36.
class resampler
{
public:
    //! `step` is the number of input samples to one output sample.
    resampler(const samples& input, double step);

    //! Writes `count` samples, the first at input position `first`.
    void read(double first, int count, gr_complex* out) const;

private:
    const double d_step;
    const int d_taps, d_phases;
    series d_filters; // phases × taps, each twice: for I and for Q
    samples d_padded;
};

} // namespace gr::amr
