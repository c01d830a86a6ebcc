// How far noise can explain a level of power.
#pragma once

#include <cmath>

namespace gr::amr {

//! Neighbouring bins of a Hann window share so much that this many count as one.
constexpr double BINS_TO_A_LOOK = 1.94;

//! Independent powers in the mean over `rows` × `bins` cells of a half-overlapped Hann spectrogram.
inline double looks_in(double rows, double bins) { return rows / 1.06 * (bins + 0.94) / BINS_TO_A_LOOK; }

//! Nats against noise, where the mean of `looks` independent powers is `ratio` times the noise's.
inline double evidence_of(double looks, double ratio) { return looks * (ratio - 1 - std::log(ratio)); }

} // namespace gr::amr
