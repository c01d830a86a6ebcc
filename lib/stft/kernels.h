// The loops that touch every cell. VOLK has no kernels that do these steps in one pass.
#pragma once

#include <gnuradio/gr_complex.h>

#include <cstdint>

namespace gr::amr {

//! A complex value as two bfloat16: a float's range in half its size, with errors 55 dB below the value itself.
using packed = uint32_t;

namespace kernels {

//! Writes a[0], b[0], c[0], d[0], a[1] and so on, `count` from each.
void pack(const gr_complex* a, const gr_complex* b, const gr_complex* c, const gr_complex* d, int count, packed* out);
void unpack(const packed* values, int count, gr_complex* out);

//! Writes |value|² to `power`, and adds it to `total`.
void add_power(const packed* values, int count, float* power, float* total);

//! Writes the mean of each pair.
void halve(const float* values, int count, float* means);

struct energy {
    float total, peak; //!< the sum of the squares of I and Q, and the largest of them
};
energy energy_of(const gr_complex* values, int count);

} // namespace kernels
} // namespace gr::amr
