// The recent past of a stream as a short-time Fourier transform, from which any band can be turned back into samples.
#pragma once

#include <gnuradio/amr/api.h>
#include <gnuradio/gr_complex.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace gr::amr {

/*!
 * Half-overlapped Hann FFTs. Frame n is centred on sample n × bins / 2, and white noise reads its power in every bin.
 *
 * Bins are numbered from DC, and go on round the ends of the band. Every reading leaves out the DC offset.
 */
class AMR_API stft
{
public:
    //! `bins` and `capacity`, the frames that are kept, are powers of two.
    stft(int bins, int capacity);
    ~stft();

    int bins() const;
    int64_t first_frame() const;
    int64_t end_frame() const;
    int64_t sample_count() const;

    //! Takes samples until there are `end_frame` frames, and returns how many it took.
    //! Those that are NaN, infinite or huge, and single ones that hold most of a hop's energy, count as zero.
    size_t push(const gr_complex* values, size_t count, int64_t end_frame);

    //! Adds the frames that hold the last samples, padded with zeros.
    void finish();
    void reset();

    //! Before the first push(): takes now the pages that a running radio would stall on.
    void claim_memory();

    //! Estimates the receiver's DC offset anew, from the frames since `first`.
    void update_offset(int64_t first);
    gr_complex offset() const;

    //! The share of the samples in frames [first, end) that were NaN, infinite or huge.
    double broken_share(int64_t first, int64_t end) const;

    //! Writes `count` bins of one frame, from bin `lowest` up.
    void read(int64_t frame, int lowest, int count, gr_complex* out) const;

    /*!
     * Writes the power of frames [first, end) in `columns` of `pool` bins each, from bin `lowest` up, and adds each
     * bin's power in all of them to `totals`. `pool` is a power of two, from 2.
     */
    void power(int64_t first, int64_t end, int lowest, int columns, int pool, float* out, float* totals) const;

private:
    struct state;
    std::unique_ptr<state> d;
};

/*!
 * Bins [lowest, end_bin) as samples, from the middle of frame `first` to the middle of frame `end` − 1.
 *
 * Bin `centre` is shifted to zero, and the sample rate spans `size` bins. Both are even.
 */
AMR_API std::vector<gr_complex> channelize(const stft& history, int64_t first, int64_t end, int lowest, int end_bin,
                                           int centre, int size);

} // namespace gr::amr
