#include "spectrogram.h"

namespace gr::amr {
namespace {

constexpr int PREFETCHED_ROWS = 8, PREFETCHED_BINS = 64, BINS_IN_CACHE_LINE = 16;

gr_complex median_of(const samples& values)
{
    series real, imag;
    for (gr_complex value : values)
        real.push_back(value.real()), imag.push_back(value.imag());
    return { quantile(real, 0.5), quantile(imag, 0.5) };
}

} // namespace

spectrogram::spectrogram(transforms& ffts, int bins, int capacity)
    : d_ffts(ffts), d_transform(bins), d_bins(bins), d_capacity(capacity),
      d_dc_gain(0.5 * bins / std::sqrt(0.375 * bins)),
      d_ring(allocate_pages<packed>(size_t(bins + ROW_PADDING) * capacity)), d_dc_cells(capacity), d_broken(capacity)
{
    reset();
}

void spectrogram::reset()
{
    d_older.assign(hop(), 0);
    d_pending.clear();
    d_rows = d_samples = 0;
    d_offset = 0;
}

void spectrogram::claim_memory() { std::fill_n(d_ring.get(), size_t(d_bins + ROW_PADDING) * d_capacity, 0); }

size_t spectrogram::push(const gr_complex* values, size_t count, int64_t end_row)
{
    const size_t step = hop();
    size_t taken = 0;
    if (!d_pending.empty()) {
        taken = std::min(count, step - d_pending.size());
        d_pending.insert(d_pending.end(), values, values + taken);
        if (d_pending.size() == step) {
            add_row(d_older.data(), d_pending.data());
            d_older.swap(d_pending);
            d_pending.clear();
        }
    }
    const gr_complex* older = d_older.data();
    for (; count - taken >= step && d_rows < end_row; older = values + taken, taken += step)
        add_row(older, values + taken);
    if (older != d_older.data())
        std::copy_n(older, step, d_older.begin());
    if (d_rows < end_row)
        d_pending.insert(d_pending.end(), values + taken, values + count), taken = count;
    d_samples += taken;
    return taken;
}

void spectrogram::finish()
{
    d_pending.resize(d_bins);
    add_row(d_older.data(), d_pending.data());
    add_row(d_pending.data(), d_pending.data() + hop());
}

void spectrogram::add_row(const gr_complex* older, const gr_complex* newer)
{
    d_broken[d_rows % d_capacity] = d_transform.run(older, newer);
    d_transform.pack(cells(d_rows));
    for (int64_t bin = dc_bins().begin; bin < dc_bins().end; bin++) {
        cells(d_rows)[bin] = 0;
        d_dc_cells[d_rows % d_capacity][bin - dc_bins().begin] = d_transform[bin];
    }
    d_rows++;
}

void spectrogram::update_offset(range rows)
{
    samples values;
    for (int64_t index = rows.begin; index < rows.end; index++)
        values.push_back(dc_cell(index, hop(), 0));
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

gr_complex spectrogram::dc_cell(int64_t row, int64_t bin, gr_complex offset) const
{
    return d_dc_cells[row & (d_capacity - 1)][bin - dc_bins().begin] -
           offset * (bin == hop() ? d_dc_gain : -0.5f * d_dc_gain);
}

//! A narrow band's cells lie too far apart for the CPU to foresee them.
void spectrogram::prefetch(int64_t row, range bins) const
{
    const packed* ahead = cells(row + PREFETCHED_ROWS);
    for (int64_t bin = bins.begin; bin < std::min(bins.end, bins.begin + PREFETCHED_BINS); bin += BINS_IN_CACHE_LINE)
        __builtin_prefetch(ahead + bin);
    __builtin_prefetch(ahead + bins.end);
}

void spectrogram::read(int64_t row, range bins, gr_complex offset, gr_complex* out) const
{
    prefetch(row, bins);
    kernels::unpack(cells(row) + bins.begin, bins.size(), out);
    const range near_dc = dc_bins() & bins;
    for (int64_t bin = near_dc.begin; bin < near_dc.end; bin++)
        out[bin - bins.begin] = dc_cell(row, bin, offset);
}

void spectrogram::add_power(int64_t row, float* power, float* total, int parts, float* sums) const
{
    kernels::add_power(cells(row), d_bins, power, total, parts, sums);
    for (int64_t bin = dc_bins().begin; bin < dc_bins().end; bin++) {
        power[bin] = std::norm(dc_cell(row, bin, d_offset));
        total[bin] += power[bin], sums[bin * parts / d_bins] += power[bin];
    }
}

double spectrogram::broken_share(range rows) const
{
    double total = 0;
    for (int64_t row = rows.begin; row < rows.end; row++)
        total += d_broken[row & (d_capacity - 1)];
    return total / std::max<int64_t>(1, rows.size());
}

series spectrogram::envelope(range rows, range bins) const
{
    series total(rows.size());
    const range near_dc = dc_bins() & bins;
    for (int64_t row = rows.begin; row < rows.end && !bins.empty(); row++) {
        prefetch(row, bins);
        float& level = total[row - rows.begin] = kernels::energy(cells(row) + bins.begin, bins.size());
        for (int64_t bin = near_dc.begin; bin < near_dc.end; bin++)
            level += std::norm(dc_cell(row, bin, d_offset));
    }
    return total;
}

channel spectrogram::extract(range rows, range bins, int size, const series* gains) const
{
    // Shifting by an even number of bins keeps the phase continuous from row to row.
    channel result{ samples(rows.size() * size / 2 + size / 2), (bins.begin + bins.end) / 4 * 2, size };
    series taper = d_ffts.dual_window(size);
    for (float& value : taper)
        value *= std::sqrt(0.375f * d_bins) / d_bins;
    auto& transform = d_ffts[size];
    gr_complex* input = transform.get_inbuf();
    std::fill_n(input, size, 0);
    samples values(bins.size());
    // Reversed, which makes the transform an inverse: the bins above the centre go to the end.
    const int64_t first = (result.centre_bin - bins.begin) & (size - 1), lower = std::min(first + 1, bins.size());
    for (int64_t index = rows.begin; index < rows.end; index++) {
        read(index, bins, d_offset, values.data());
        if (gains)
            kernels::multiply(values.data(), gains->data() + bins.begin, values.size(), values.data());
        kernels::reverse(values.data(), lower, input + first + 1 - lower);
        kernels::reverse(values.data() + lower, bins.size() - lower, input + size - (bins.size() - lower));
        transform.execute();
        kernels::multiply_add(transform.get_outbuf(), taper.data(), size,
                              &result.values[(index - rows.begin) * size / 2]);
    }
    result.values.erase(result.values.begin(), result.values.begin() + size / 2);
    result.values.resize((rows.size() - 1) * size / 2);
    return result;
}

} // namespace gr::amr
