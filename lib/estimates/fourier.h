// FFTs of any power of two, for any thread.
#pragma once

#include "../series.h"

#ifdef AMR_CLONES
#define AMR_INNER_LOOPS __attribute__((target_clones(AMR_CLONES), flatten))
#else
#define AMR_INNER_LOOPS
#endif

namespace gr::amr {

samples forward(const samples& values);

//! The bins from zero to half the rate.
samples forward(const series& values);

} // namespace gr::amr
