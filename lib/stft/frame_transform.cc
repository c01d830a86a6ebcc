#include "frame_transform.h"

#include "../vectorised.h"

namespace gr::amr {
namespace {

//! Decimation in frequency: the transform of out_k is every fourth bin from bin k. The window is gain × (1 - cos).
VECTORISED void split(const float* older, const float* newer, const float* cosines, const float* sines, float gain,
                      int size, float* __restrict out_0, float* __restrict out_1, float* __restrict out_2,
                      float* __restrict out_3)
{
    for (int i = 0; i < size; i++) {
        const float cosine = cosines[i], sine = sines[i];
        const auto at = [i](const float* values) { return gr_complex(values[2 * i], values[2 * i + 1]); };
        const gr_complex first = at(older) * (gain - gain * cosine),
                         second = at(older + 2 * size) * (gain + gain * sine);
        const gr_complex third = at(newer) * (gain + gain * cosine),
                         fourth = at(newer + 2 * size) * (gain - gain * sine);
        const gr_complex even = first + third, odd = second + fourth, step = first - third;
        const gr_complex turned(second.imag() - fourth.imag(), fourth.real() - second.real());
        const auto put = [i](float* out, gr_complex value, float real, float imag) { // times real + j × imag
            out[2 * i] = value.real() * real - value.imag() * imag;
            out[2 * i + 1] = value.imag() * real + value.real() * imag;
        };
        out_0[2 * i] = even.real() + odd.real(), out_0[2 * i + 1] = even.imag() + odd.imag();
        put(out_1, step + turned, cosine, -sine);
        const float cosine_2 = cosine * cosine - sine * sine, sine_2 = 2 * cosine * sine;
        put(out_2, even - odd, cosine_2, -sine_2);
        put(out_3, step - turned, cosine_2 * cosine - sine_2 * sine, -sine_2 * cosine - cosine_2 * sine);
    }
}

} // namespace

frame_transform::frame_transform(int bins)
    : d_size(bins / 4), d_quarters{ fft::fft_complex_fwd(d_size), fft::fft_complex_fwd(d_size),
                                    fft::fft_complex_fwd(d_size), fft::fft_complex_fwd(d_size) }
{
    for (int i = 0; i < d_size; i++) {
        d_cosines.push_back(std::cos(2 * M_PI * i / bins));
        d_sines.push_back(std::sin(2 * M_PI * i / bins));
    }
}

void frame_transform::run(const gr_complex* older, const gr_complex* newer)
{
    const auto input = [&](int quarter) { return reinterpret_cast<float*>(d_quarters[quarter].get_inbuf()); };
    split(reinterpret_cast<const float*>(older), reinterpret_cast<const float*>(newer), d_cosines.data(),
          d_sines.data(), 0.5 / std::sqrt(0.375 * 4 * d_size), d_size, input(0), input(1), input(2), input(3));
    for (auto& quarter : d_quarters)
        quarter.execute();
}

void frame_transform::pack(packed* bins)
{
    for (int first : { d_size / 2, 0 }) { // negative frequencies first
        kernels::pack(d_quarters[0].get_outbuf() + first, d_quarters[1].get_outbuf() + first,
                      d_quarters[2].get_outbuf() + first, d_quarters[3].get_outbuf() + first, d_size / 2, bins);
        bins += 2 * d_size;
    }
}

} // namespace gr::amr
