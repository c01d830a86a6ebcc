// Tests of power against a reference, at a constant false alarm rate.
#pragma once

#include <gnuradio/amr/api.h>

#include <cstdint>
#include <utility>
#include <vector>

namespace gr::amr {

/*!
 * The strongest evidence, in nats, that any block of `power` (frames × columns) lies above `reference` (columns).
 *
 * Blocks are of every power of four in each direction. A cell averages `looks` independent powers, and a column's
 * reference `reference_frames` cells. Columns whose reference is infinite are left out.
 */
AMR_API double strongest_rise(const float* power, int frames, int columns, const float* reference, double looks,
                              double reference_frames);

/*!
 * The stretches [begin, end) of `ratio` (power ÷ noise) that noise does not explain.
 *
 * Each value averages `looks` independent powers. The stretches are the likeliest division into noise and signal
 * `contrast` times as strong, when each stretch costs `evidence` nats.
 */
AMR_API std::vector<std::pair<int64_t, int64_t>> runs_above_noise(const float* ratio, int64_t count, double looks,
                                                                  double contrast, double evidence);

} // namespace gr::amr
