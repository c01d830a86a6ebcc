// Dividing one spectrum into the bands that hold signals.
#pragma once

#include "series.h"

namespace gr::amr {

//! Nats of evidence for a detection. Noise reaches this about once in 10^13 tries.
constexpr double DETECTION_EVIDENCE = 30;

//! The bands of `ratio`, the mean of power ÷ floor over `rows` rows, parted at floor level and at deep valleys.
std::vector<range> find_bands(const series& ratio, int rows);

} // namespace gr::amr
