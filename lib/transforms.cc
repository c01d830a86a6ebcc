#include "transforms.h"

#include <volk/volk.h>

namespace gr::amr {

transforms::transforms(int largest)
{
    for (int size = 8; size <= largest; size *= 2) {
        d_plans[size] = std::make_unique<fft::fft_complex_fwd>(size);
        series& window = d_windows[size];
        for (int i = 0; i < size; i++)
            window.push_back((i % 2 ? -1 : 1) * std::pow(std::sin(M_PI * i / size), 2) / std::sqrt(0.375 * size));
        for (int i = 0; i < size; i++) {
            const float here = std::abs(window[i]), other = window[(i + size / 2) % size];
            d_dual_windows[size].push_back(here / (here * here + other * other) / std::sqrt(0.375 * size));
        }
    }
}

series transforms::spectrum(const samples& values, int size)
{
    auto& transform = (*this)[size];
    series total(size), power(size);
    const int64_t spare = std::max<int64_t>(0, values.size() - size), used = values.size() - spare;
    const int steps = (2 * spare + size - 1) / size; // overlap by half or more, and end at the last sample
    std::fill_n(transform.get_inbuf(), size, 0);
    for (int step = 0; step <= steps; step++) {
        const gr_complex* first = values.data() + spare * step / std::max(steps, 1);
        kernels::multiply(first, window(size).data(), used, transform.get_inbuf());
        transform.execute();
        volk_32fc_magnitude_squared_32f(power.data(), transform.get_outbuf(), size);
        kernels::add_rows({ power.data(), 0, 1, size }, total.data());
    }
    volk_32f_s32f_normalize(total.data(), steps + 1, size);
    return total;
}

} // namespace gr::amr
