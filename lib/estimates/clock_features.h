// Real series that swell once a symbol.
#pragma once

#include "../fourier.h"

#include <gnuradio/amr/estimates.h>

namespace gr::amr {

//! For any feature but the pairs.
series swell(const samples& values, clock_feature feature);

} // namespace gr::amr
