#include "kernels.h"

#include "../vectorised.h"

#include <algorithm>
#include <cstring>

namespace gr::amr::kernels {
namespace {

constexpr uint32_t UPPER_HALF = 0xffff0000, HALF_STEP = 0x8000;

template <class To, class From>
inline To bits_as(From value)
{
    To result;
    std::memcpy(&result, &value, sizeof result);
    return result;
}

inline packed rounded(const gr_complex* value)
{
    const float* parts = reinterpret_cast<const float*>(value);
    return (bits_as<uint32_t>(parts[0]) + HALF_STEP) >> 16 | ((bits_as<uint32_t>(parts[1]) + HALF_STEP) & UPPER_HALF);
}

inline float real_of(packed value) { return bits_as<float>(value << 16); }
inline float imag_of(packed value) { return bits_as<float>(value & UPPER_HALF); }
inline float power_of(packed value) { return real_of(value) * real_of(value) + imag_of(value) * imag_of(value); }

} // namespace

VECTORISED void pack(const gr_complex* a, const gr_complex* b, const gr_complex* c, const gr_complex* d, int count,
                     packed* __restrict out)
{
    for (int i = 0; i < count; i++)
        out[4 * i] = rounded(a + i), out[4 * i + 1] = rounded(b + i), out[4 * i + 2] = rounded(c + i),
                out[4 * i + 3] = rounded(d + i);
}

VECTORISED void unpack(const packed* values, int count, gr_complex* out)
{
    float* __restrict parts = reinterpret_cast<float*>(out);
    for (int i = 0; i < count; i++)
        parts[2 * i] = real_of(values[i]), parts[2 * i + 1] = imag_of(values[i]);
}

VECTORISED void add_power(const packed* values, int count, float* __restrict power, float* __restrict total)
{
    for (int i = 0; i < count; i++)
        total[i] += power[i] = power_of(values[i]);
}

VECTORISED void halve(const float* values, int count, float* __restrict means)
{
    for (int i = 0; i < count / 2; i++)
        means[i] = 0.5f * (values[2 * i] + values[2 * i + 1]);
}

VECTORISED energy energy_of(const gr_complex* values, int count)
{
    const float* parts = reinterpret_cast<const float*>(values);
    float total = 0;
    int32_t peak = 0; // positive floats are ordered as their bits are, and integers need no care for NaN
    for (int i = 0; i < 2 * count; i++) {
        const float square = parts[i] * parts[i];
        total += square, peak = std::max(peak, bits_as<int32_t>(square));
    }
    return { total, bits_as<float>(peak) };
}

} // namespace gr::amr::kernels
