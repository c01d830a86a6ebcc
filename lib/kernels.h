// The loops that touch every cell. VOLK has no kernels that do these steps in one pass.
#pragma once

#include <gnuradio/gr_complex.h>

#include <cstdint>

namespace gr::amr {

//! A complex value as two bfloat16: a float's range in half its size, with errors 55 dB below the value itself.
using packed = uint32_t;

//! Rows of `stride` floats.
struct plane {
    const float* first;
    int64_t stride, rows, columns;
};

namespace kernels {

//! Writes a[0], b[0], c[0], d[0], a[1] and so on, `count` from each.
void pack(const gr_complex* a, const gr_complex* b, const gr_complex* c, const gr_complex* d, int count, packed* out);
void unpack(const packed* values, int count, gr_complex* out);

//! The sum of |value|².
float energy(const packed* values, int count);

//! Writes |value|² to `power`, adds it to `total`, and writes its sum over each of `parts` equal parts to `sums`.
void add_power(const packed* values, int count, float* power, float* total, int parts, float* sums);

void add_rows(plane values, float* total);

//! Writes each row's dot product with `weights`.
void weigh_rows(plane values, const float* weights, float* out);

//! Writes each row times `weights` to `out`, one after another, and their sum to `total`.
void scale_rows(plane values, const float* weights, float* out, float* total);

//! Whether any value exceeds limits[0], any aligned pair limits[1], any four limits[2], and so on.
//! `count` divides by 2 to the power of `levels`, and `scratch` holds as many values.
bool any_pool_exceeds(const float* values, int count, const float* limits, int levels, float* scratch);

//! Writes the value of each column that `rank` of its others lie below. Rows may overlap.
void rank_columns(plane values, int rank, float* out);

//! From 0 to 1: how far `values` have the phase of `source` times `order`, plus a constant. Loud samples count most.
float agreement(const gr_complex* values, const gr_complex* source, int count, int order);

//! Writes values[i] × weights[i].
void multiply(const gr_complex* values, const float* weights, int count, gr_complex* out);

//! Adds values[i] × weights[i].
void multiply_add(const gr_complex* values, const float* weights, int count, gr_complex* total);

void reverse(const gr_complex* values, int count, gr_complex* out);

double sum(const float* values, int64_t count);

//! out[i] = Σ values[starts[i] + tap] × taps[phases[i]][tap]. Each tap is stored twice; `length` divides by 8.
void interpolate(const gr_complex* values, const float* taps, int length, const int* starts, const int* phases,
                 int count, gr_complex* out);

} // namespace kernels
} // namespace gr::amr
