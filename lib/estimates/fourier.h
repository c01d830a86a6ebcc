// FFTs of any power of two, for any thread.
#pragma once

#include "../series.h"
#include "../vectorised.h"

namespace gr::amr {

samples forward(const samples& values);

//! The bins from zero to half the rate.
samples forward(const series& values);

} // namespace gr::amr
