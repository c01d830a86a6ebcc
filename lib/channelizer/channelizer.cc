#include <gnuradio/amr/stft.h>

#include "../denormals.h"
#include "../fourier.h"
#include "../vectorised.h"

#include <stdexcept>

namespace gr::amr {
namespace {

constexpr int BATCH_VALUES = 2048; // transformed at a time, to stay in the nearest cache

//! The window that undoes Hann's when half-overlapped pieces are added, with each value twice, for I and Q.
//! It tapers the pieces' ends, where cutting out a band leaves errors.
series synthesis_window(int size, float gain)
{
    series window;
    for (int i = 0; i < size; i++) {
        const float here = 0.5f - 0.5f * std::cos(float(2 * M_PI) * i / size), other = 1 - here;
        window.insert(window.end(), 2, gain * here / (here * here + other * other));
    }
    return window;
}

VECTORISED void overlap_add(const gr_complex* piece, const series& window, gr_complex* total)
{
    const float* from = reinterpret_cast<const float*>(piece);
    float* __restrict to = reinterpret_cast<float*>(total);
    for (size_t i = 0; i < window.size(); i++)
        to[i] += from[i] * window[i];
}

} // namespace

samples channelize(const stft& history, int64_t first, int64_t end, int lowest, int end_bin, int centre, int size)
{
    [[maybe_unused]] const denormal_guard guard;
    const int count = end_bin - lowest, half = size / 2;
    // Shifting by an even number of bins keeps the phase continuous from frame to frame.
    if (size % 2 || centre % 2 || count < 1 || count > size || end <= first)
        throw std::invalid_argument("a channel has frames, an even centre, and an even size that holds its bins");
    const series window = synthesis_window(size, std::sqrt(0.375f / history.bins()));
    const int batch = std::min<int64_t>(end - first, BATCH_VALUES / size + 1);
    samples result((end - first + 1) * half), cells(count), spectra(batch * size), pieces(spectra.size());
    // Reversed, which makes the transform an inverse: the bins above the centre go to the end.
    const int place = ((centre - lowest) % size + size) % size, lower = std::min(place + 1, count);
    for (int64_t frame = first; frame < end; frame += batch) {
        const int frames = std::min<int64_t>(batch, end - frame);
        for (int i = 0; i < frames; i++) {
            history.read(frame + i, lowest, count, cells.data());
            gr_complex* spectrum = &spectra[i * size];
            std::reverse_copy(cells.begin(), cells.begin() + lower, spectrum + place + 1 - lower);
            std::reverse_copy(cells.begin() + lower, cells.end(), spectrum + size - (count - lower));
        }
        forward_each(spectra, size, pieces);
        for (int i = 0; i < frames; i++)
            overlap_add(&pieces[i * size], window, &result[(frame - first + i) * half]);
    }
    return { result.begin() + half, result.end() - half };
}

} // namespace gr::amr
