// FFTs of any power of two, for any thread.
#pragma once

#include "series.h"
#include "vectorised.h"

namespace gr::amr {

samples forward(const samples& values);

//! The bins from zero to half the rate.
samples forward(const series& values);

//! The transform of each `size` of `values` in turn. `size` is even, and `bins` is as long as `values`.
void forward_each(const samples& values, int size, samples& bins);

} // namespace gr::amr
