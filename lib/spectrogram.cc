#include "spectrogram.h"

#include <volk/volk.h>

namespace gr::amr {
namespace {

constexpr float LARGEST_SAMPLE = 1e12f; // beyond this, sums of powers would overflow

gr_complex median_of(const samples& values)
{
    series real, imag;
    for (gr_complex value : values)
        real.push_back(value.real()), imag.push_back(value.imag());
    return { quantile(real, 0.5), quantile(imag, 0.5) };
}

} // namespace

spectrogram::spectrogram(transforms& ffts, int bins, int capacity)
    : d_ffts(ffts), d_bins(bins), d_capacity(capacity), d_dc_gain(0.5 * bins / std::sqrt(0.375 * bins)),
      d_ring(static_cast<gr_complex*>(std::calloc(size_t(bins) * capacity, sizeof(gr_complex))), std::free)
{
    if (!d_ring)
        throw std::bad_alloc();
    reset();
}

void spectrogram::reset()
{
    d_pending.assign(hop(), 0);
    d_rows = d_samples = 0;
    d_offset = 0;
}

size_t spectrogram::push(const gr_complex* values, size_t count)
{
    count = std::min(count, d_bins - d_pending.size());
    d_pending.insert(d_pending.end(), values, values + count);
    d_samples += count;
    if (int(d_pending.size()) == d_bins) {
        add_row(d_pending.data());
        d_pending.erase(d_pending.begin(), d_pending.begin() + hop());
    }
    return count;
}

void spectrogram::finish()
{
    d_pending.resize(d_bins + hop());
    add_row(d_pending.data());
    add_row(d_pending.data() + hop());
}

void spectrogram::add_row(const gr_complex* values)
{
    auto& transform = d_ffts[d_bins];
    gr_complex* input = transform.get_inbuf();
    volk_32fc_32f_multiply_32fc(input, values, d_ffts.window(d_bins).data(), d_bins);
    transform.execute();
    const auto usable = [](gr_complex value) {
        return std::abs(value.real()) + std::abs(value.imag()) < LARGEST_SAMPLE;
    };
    if (!usable(transform.get_outbuf()[0])) { // a NaN, infinite or huge sample reaches every bin
        std::replace_if(input, input + d_bins, std::not_fn(usable), 0);
        transform.execute();
    }
    std::copy_n(transform.get_outbuf(), d_bins, &d_ring[d_rows++ % d_capacity * d_bins]);
}

void spectrogram::update_offset(range rows)
{
    samples values;
    for (int64_t index = rows.begin; index < rows.end; index++)
        values.push_back(row(index)[hop()]);
    // Medians, so that a burst near DC does not count; but a carrier at DC that is ever off is no offset.
    gr_complex median = median_of(values);
    const auto weakest = values.begin() + values.size() / 10 + 1;
    std::nth_element(values.begin(), weakest - 1, values.end(),
                     [](auto a, auto b) { return std::norm(a) < std::norm(b); });
    if (const gr_complex resting = median_of({ values.begin(), weakest }); std::norm(resting) < std::norm(median) / 6)
        median = resting, values.erase(weakest, values.end());
    series scatter;
    for (gr_complex value : values)
        scatter.push_back(std::norm(value - median));
    // An estimate within its own error would add a line where there was none.
    d_offset = std::norm(median) * values.size() > 30 * quantile(scatter, 0.5) ? median / d_dc_gain : 0;
}

gr_complex spectrogram::cell(const gr_complex* row, int64_t bin) const
{
    const int64_t distance = std::abs(bin - hop());
    return distance > 1 ? row[bin] : row[bin] - d_offset * (distance ? -0.5f * d_dc_gain : d_dc_gain);
}

void spectrogram::power(int64_t index, range bins, float* out) const
{
    const gr_complex* values = row(index);
    volk_32fc_magnitude_squared_32f(out, values + bins.begin, bins.size());
    const range near_dc = range{ hop() - 1, hop() + 2 } & bins;
    for (int64_t bin = near_dc.begin; bin < near_dc.end; bin++)
        out[bin - bins.begin] = std::norm(cell(values, bin));
}

series spectrogram::spectrum(range rows, range bins) const
{
    series total(bins.size()), one(bins.size());
    for (int64_t index = rows.begin; index < rows.end; index++) {
        power(index, bins, one.data());
        for (size_t i = 0; i < one.size(); i++)
            total[i] += one[i] / rows.size();
    }
    return total;
}

series spectrogram::envelope(range rows, range bins) const
{
    series total(rows.size()), one(bins.size());
    for (int64_t index = rows.begin; index < rows.end; index++) {
        power(index, bins, one.data());
        volk_32f_accumulator_s32f(&total[index - rows.begin], one.data(), one.size());
    }
    return total;
}

channel spectrogram::extract(range rows, range bins, int size, const series* gains) const
{
    // Shifting by an even number of bins keeps the phase continuous from row to row.
    channel result{ samples(rows.size() * size / 2 + size / 2), (bins.begin + bins.end) / 4 * 2, size, rows.begin };
    // The Hann window's dual tapers each row's ends, where cutting out a band leaves errors.
    series taper(size);
    const series& window = d_ffts.window(size);
    const float scale = std::sqrt(0.375 * d_bins) / d_bins / std::sqrt(0.375 * size);
    for (int i = 0; i < size; i++) {
        const float here = std::abs(window[i]), other = window[(i + size / 2) % size];
        taper[i] = scale * here / (here * here + other * other);
    }
    auto& transform = d_ffts[size];
    gr_complex* input = transform.get_inbuf();
    std::fill_n(input, size, 0);
    for (int64_t index = rows.begin; index < rows.end; index++) {
        const gr_complex* values = row(index);
        for (int64_t bin = bins.begin; bin < bins.end; bin++) // reversed, which makes the transform an inverse
            input[(result.centre_bin - bin) & (size - 1)] = cell(values, bin) * (gains ? (*gains)[bin] : 1.f);
        transform.execute();
        gr_complex* out = &result.values[(index - rows.begin) * size / 2];
        for (int i = 0; i < size; i++)
            out[i] += transform.get_outbuf()[i] * taper[i];
    }
    result.values.erase(result.values.begin(), result.values.begin() + size / 2);
    result.values.resize((rows.size() - 1) * size / 2);
    return result;
}

} // namespace gr::amr
