// How far noise can explain a level of power.
#pragma once

#include <cmath>

namespace gr::amr {

//! Nats against noise, where the mean of `looks` independent powers is `ratio` times the noise's.
inline double evidence_of(double looks, double ratio) { return looks * (ratio - 1 - std::log(ratio)); }

} // namespace gr::amr
