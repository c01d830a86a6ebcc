#include "fourier.h"

#include <gnuradio/fft/fft.h>

#include <fftw3.h>

#include <map>
#include <mutex>

namespace gr::amr {
namespace {

// GNU Radio's transforms time their plans, which takes minutes at the longest frames, and own their buffers.
constexpr unsigned PLANNING = FFTW_ESTIMATE | FFTW_PRESERVE_INPUT;

//! A plan serves all arrays of its size that are aligned as the first were.
template <class Planner>
fftwf_plan plan_for(int size, void* input, void* output, Planner make)
{
    static std::map<std::tuple<int, int, int>, fftwf_plan> plans;
    static std::mutex plans_mutex;
    const std::lock_guard guard(plans_mutex);
    const auto alignment = [](void* values) { return fftwf_alignment_of(static_cast<float*>(values)); };
    fftwf_plan& plan = plans[{ size, alignment(input), alignment(output) }];
    if (!plan) {
        // GNU Radio must set FFTW up before anyone else uses it, or its stored wisdom is refused.
        [[maybe_unused]] static const int set_up = fft::fft_complex_fwd(8).inbuf_length();
        const std::lock_guard planning(fft::planner::mutex()); // FFTW has one planner for the whole process
        plan = make();
    }
    return plan;
}

fftwf_complex* raw(const samples& values)
{
    return reinterpret_cast<fftwf_complex*>(const_cast<gr_complex*>(values.data()));
}

} // namespace

void forward_each(const samples& values, int size, samples& bins)
{
    const auto make = [&] { return fftwf_plan_dft_1d(size, raw(values), raw(bins), FFTW_FORWARD, PLANNING); };
    const fftwf_plan plan = plan_for(size, raw(values), raw(bins), make);
    for (size_t first = 0; first < values.size(); first += size)
        fftwf_execute_dft(plan, raw(values) + first, raw(bins) + first);
}

samples forward(const samples& values)
{
    samples bins(values.size());
    forward_each(values, values.size(), bins);
    return bins;
}

samples forward(const series& values)
{
    samples bins(values.size() / 2 + 1);
    float* input = const_cast<float*>(values.data());
    const auto make = [&] { return fftwf_plan_dft_r2c_1d(values.size(), input, raw(bins), PLANNING); };
    fftwf_execute_dft_r2c(plan_for(values.size(), input, raw(bins), make), input, raw(bins));
    return bins;
}

} // namespace gr::amr
