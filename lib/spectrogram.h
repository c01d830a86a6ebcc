// The recent past of the stream as half-overlapped FFTs, from which any band can be turned back into samples.
#pragma once

#include "pages.h"
#include "row_transform.h"
#include "transforms.h"

#include <array>

namespace gr::amr {

//! Of a cell. Products of lower powers would leave the range of a float.
constexpr float LOWEST_FLOOR = 1e-30f;

//! A band of the stream, shifted to zero and decimated.
struct channel {
    samples values;
    int64_t centre_bin = 0; //!< the bin now at zero
    int size = 0;           //!< bins that the channel's sample rate spans
};

//! Row r is centred on sample r × hop. DC is bin bins / 2. White noise reads its power in every bin.
class spectrogram
{
public:
    //! `bins` and `capacity`, the rows that are kept, are powers of two.
    spectrogram(transforms& ffts, int bins, int capacity);

    int bins() const { return d_bins; }
    int hop() const { return d_bins / 2; }
    range all_bins() const { return { 0, d_bins }; }
    range rows() const { return { std::max<int64_t>(0, d_rows - d_capacity), d_rows }; }
    int capacity() const { return d_capacity; }
    int64_t sample_count() const { return d_samples; }
    transforms& ffts() const { return d_ffts; }

    //! Takes samples until there are `end_row` rows, and returns how many it took.
    size_t push(const gr_complex* values, size_t count, int64_t end_row);

    //! Adds the rows that hold the last samples, padded with zeros.
    void finish();
    void reset();

    //! Touches, and so erases, every row.
    void claim_memory();

    //! Re-estimates the receiver's DC offset, which every reading below leaves out.
    void update_offset(range rows);
    void clear_offset() { d_offset = 0; }
    gr_complex offset() const { return d_offset; }

    //! Writes `bins` of one row, less the DC offset `offset`.
    void read(int64_t row, range bins, gr_complex offset, gr_complex* out) const;

    //! kernels::add_power of one row.
    void add_power(int64_t row, float* power, float* total, int parts, float* sums) const;

    //! The share of the samples in `rows` that were NaN, infinite or huge, and so count as zero.
    double broken_share(range rows) const;

    //! The total power of `bins` in each of `rows`.
    series envelope(range rows, range bins) const;

    //! The samples of `bins` between the middles of the first and last row, each bin scaled by `gains` if given.
    channel extract(range rows, range bins, int size, const series* gains = nullptr) const;

    //! A channel size that oversamples `bins`.
    int channel_size(range bins) const { return std::min(2 * d_bins, power_of_two_from(1.3 * bins.size() + 6)); }

private:
    void add_row(const gr_complex* older, const gr_complex* newer);
    packed* cells(int64_t row) const { return &d_ring[(row & (d_capacity - 1)) * (d_bins + ROW_PADDING)]; }
    void prefetch(int64_t row, range bins) const;
    range dc_bins() const { return { hop() - 1, hop() + 2 }; }
    gr_complex dc_cell(int64_t row, int64_t bin, gr_complex offset) const;

    transforms& d_ffts;
    row_transform d_transform;
    const int d_bins, d_capacity;
    const float d_dc_gain; // bin bins / 2 of a constant 1; its neighbours read minus half of it
    pages<packed> d_ring;
    // The bins around DC are zero in the ring and exact here, since taking a large offset away leaves the rounding.
    std::vector<std::array<gr_complex, 3>> d_dc_cells;
    series d_broken;            // the share in each row
    samples d_older, d_pending; // the last whole hop, and what has come of the next
    int64_t d_rows = 0, d_samples = 0;
    gr_complex d_offset = 0;
};

} // namespace gr::amr
