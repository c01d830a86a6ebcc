// The recent past of the stream as half-overlapped FFTs, from which any band can be turned back into samples.
#pragma once

#include "transforms.h"

namespace gr::amr {

//! A band of the stream, shifted to zero and decimated.
struct channel {
    samples values;
    int64_t centre_bin = 0; //!< the bin now at zero
    int size = 0;           //!< bins that the channel's sample rate spans
    int64_t first_row = 0;  //!< values[0] lies at the middle of this row
};

//! Row r is centred on sample r × hop. DC is bin bins / 2. White noise reads its power in every bin.
class spectrogram
{
public:
    spectrogram(transforms& ffts, int bins, int capacity);

    int bins() const { return d_bins; }
    int hop() const { return d_bins / 2; }
    range all_bins() const { return { 0, d_bins }; }
    range rows() const { return { std::max<int64_t>(0, d_rows - d_capacity), d_rows }; }
    int capacity() const { return d_capacity; }
    int64_t sample_count() const { return d_samples; }
    transforms& ffts() const { return d_ffts; }
    const gr_complex* row(int64_t index) const { return &d_ring[index % d_capacity * d_bins]; }

    //! Takes samples until a row is complete, and returns how many it took.
    size_t push(const gr_complex* values, size_t count);

    //! Adds the rows that hold the last samples, padded with zeros.
    void finish();
    void reset();

    //! Re-estimates the receiver's DC offset, which every reading below leaves out.
    void update_offset(range rows);
    void clear_offset() { d_offset = 0; }
    gr_complex offset() const { return d_offset; }

    //! Writes the power of `bins` in one row.
    void power(int64_t row, range bins, float* out) const;

    //! The mean power in each of `bins` over `rows`.
    series spectrum(range rows, range bins) const;

    //! The total power of `bins` in each of `rows`.
    series envelope(range rows, range bins) const;

    //! The samples of `bins` between the middles of the first and last row, each bin scaled by `gains` if given.
    channel extract(range rows, range bins, int size, const series* gains = nullptr) const;

    //! A channel size that oversamples `bins`.
    int channel_size(range bins) const { return std::min(2 * d_bins, power_of_two_from(1.3 * bins.size() + 6)); }

private:
    void add_row(const gr_complex* values);
    gr_complex cell(const gr_complex* row, int64_t bin) const;

    transforms& d_ffts;
    const int d_bins, d_capacity;
    const float d_dc_gain; // bin bins / 2 of a constant 1; its neighbours read minus half of it
    std::unique_ptr<gr_complex[], decltype(&std::free)> d_ring; // calloc: pages cost nothing until they are used
    samples d_pending;
    int64_t d_rows = 0, d_samples = 0;
    gr_complex d_offset = 0;
};

} // namespace gr::amr
