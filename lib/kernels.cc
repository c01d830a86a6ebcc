#include "kernels.h"

#include "vectorised.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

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

VECTORISED float energy(const packed* values, int count)
{
    float total = 0;
    for (int i = 0; i < count; i++)
        total += power_of(values[i]);
    return total;
}

VECTORISED void add_power(const packed* values, int count, float* __restrict power, float* __restrict total, int parts,
                          float* sums)
{
    const int size = count / parts;
    for (int part = 0; part < parts; part++, values += size, power += size, total += size) {
        float sum = 0;
        for (int i = 0; i < size; i++) {
            const float level = power_of(values[i]);
            power[i] = level, total[i] += level, sum += level;
        }
        sums[part] = sum;
    }
}

VECTORISED void add_rows(plane values, float* __restrict total)
{
    for (int64_t row = 0; row < values.rows; row++, values.first += values.stride) {
        for (int64_t i = 0; i < values.columns; i++)
            total[i] += values.first[i];
    }
}

VECTORISED void weigh_rows(plane values, const float* weights, float* __restrict out)
{
    for (int64_t row = 0; row < values.rows; row++, values.first += values.stride) {
        float total = 0;
        for (int64_t i = 0; i < values.columns; i++)
            total += values.first[i] * weights[i];
        out[row] = total;
    }
}

VECTORISED void scale_rows(plane values, const float* weights, float* __restrict out, float* __restrict total)
{
    std::fill_n(total, values.columns, 0.f);
    for (int64_t row = 0; row < values.rows; row++, values.first += values.stride, out += values.columns) {
        for (int64_t i = 0; i < values.columns; i++)
            total[i] += out[i] = values.first[i] * weights[i];
    }
}

VECTORISED bool any_pool_exceeds(const float* values, int count, const float* limits, int levels, float* scratch)
{
    for (int level = 0; level < levels; level++) {
        const float limit = limits[level];
        float* __restrict pairs = scratch;
        float highest = 0;
        count /= 2;
        for (int i = 0; i < count; i++) {
            const float even = values[2 * i], odd = values[2 * i + 1];
            pairs[i] = even + odd;
            highest = std::max(highest, std::max(even, odd));
        }
        if (highest > limit)
            return true;
        values = scratch, scratch += count;
    }
    return false;
}

VECTORISED void rank_columns(plane values, int rank, float* out)
{
    constexpr int LANES = 128;
    std::vector<float> lowest((rank + 1) * LANES); // of each column so far, in order
    for (int64_t first = 0; first < values.columns; first += LANES) {
        const int count = std::min<int64_t>(LANES, values.columns - first);
        float next[LANES] = {};
        for (int64_t row = 0; row < values.rows; row++) {
            std::copy_n(values.first + row * values.stride + first, count, next);
            float* kept = lowest.data();
            for (int place = 0; place < std::min<int64_t>(row, rank + 1); place++, kept += LANES) {
                for (int i = 0; i < LANES; i++) {
                    const float low = std::min(kept[i], next[i]), high = std::max(kept[i], next[i]);
                    kept[i] = low, next[i] = high;
                }
            }
            if (row <= rank)
                std::copy_n(next, LANES, kept);
        }
        std::copy_n(&lowest[rank * LANES], count, out + first);
    }
}

VECTORISED float agreement(const gr_complex* values, const gr_complex* source, int count, int order)
{
    constexpr int BLOCK = 256;
    float real[BLOCK], imag[BLOCK], undo_real[BLOCK], undo_imag[BLOCK];
    float total_real = 0, total_imag = 0, scale = 1e-30f;
    for (int first = 0; first < count; first += BLOCK) {
        const int size = std::min(BLOCK, count - first);
        const float* own = reinterpret_cast<const float*>(values + first);
        const float* other = reinterpret_cast<const float*>(source + first);
        const float sign = order > 0 ? -1 : 1;
        for (int i = 0; i < size; i++) {
            const float amplitude =
                std::sqrt(other[2 * i] * other[2 * i] + other[2 * i + 1] * other[2 * i + 1]) + 1e-18f;
            undo_real[i] = other[2 * i] / amplitude, undo_imag[i] = sign * other[2 * i + 1] / amplitude;
            real[i] = own[2 * i] * amplitude, imag[i] = own[2 * i + 1] * amplitude;
            scale += std::sqrt(own[2 * i] * own[2 * i] + own[2 * i + 1] * own[2 * i + 1]) * amplitude;
        }
        for (int times = 0; times < std::abs(order); times++) {
            for (int i = 0; i < size; i++) {
                const float turned = real[i] * undo_real[i] - imag[i] * undo_imag[i];
                imag[i] = real[i] * undo_imag[i] + imag[i] * undo_real[i], real[i] = turned;
            }
        }
        for (int i = 0; i < size; i++)
            total_real += real[i], total_imag += imag[i];
    }
    return std::hypot(total_real, total_imag) / scale;
}

VECTORISED void multiply(const gr_complex* values, const float* weights, int count, gr_complex* out)
{
    const float* parts = reinterpret_cast<const float*>(values);
    float* products = reinterpret_cast<float*>(out);
    for (int i = 0; i < count; i++)
        products[2 * i] = parts[2 * i] * weights[i], products[2 * i + 1] = parts[2 * i + 1] * weights[i];
}

VECTORISED void multiply_add(const gr_complex* values, const float* weights, int count, gr_complex* total)
{
    const float* parts = reinterpret_cast<const float*>(values);
    float* __restrict sums = reinterpret_cast<float*>(total);
    for (int i = 0; i < count; i++)
        sums[2 * i] += parts[2 * i] * weights[i], sums[2 * i + 1] += parts[2 * i + 1] * weights[i];
}

VECTORISED void reverse(const gr_complex* values, int count, gr_complex* out)
{
    using pair = uint64_t __attribute__((aligned(4), may_alias));
    const pair* from = reinterpret_cast<const pair*>(values);
    pair* __restrict to = reinterpret_cast<pair*>(out);
    for (int i = 0; i < count; i++)
        to[i] = from[count - 1 - i];
}

VECTORISED double sum(const float* values, int64_t count)
{
    double total = 0;
    for (int64_t i = 0; i < count; i++)
        total += values[i];
    return total;
}

VECTORISED void interpolate(const gr_complex* values, const float* taps, int length, const int* starts,
                            const int* phases, int count, gr_complex* out)
{
    using lanes = float __attribute__((vector_size(32), aligned(4), may_alias));
    for (int i = 0; i < count; i++) {
        const lanes* inputs = reinterpret_cast<const lanes*>(values + starts[i]);
        const lanes* weights = reinterpret_cast<const lanes*>(taps + 2 * phases[i] * length);
        lanes total = {};
        for (int step = 0; step < length / 4; step += 2)
            total += inputs[step] * weights[step] + inputs[step + 1] * weights[step + 1];
        out[i] = { total[0] + total[2] + total[4] + total[6], total[1] + total[3] + total[5] + total[7] };
    }
}

} // namespace gr::amr::kernels
