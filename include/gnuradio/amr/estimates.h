// A signal's parameters from its samples. Every sample of a tuned stream passes through here.
#pragma once

#include <gnuradio/amr/api.h>
#include <gnuradio/gr_complex.h>

#include <map>
#include <optional>
#include <vector>

namespace gr::amr {

//! Functions of the samples in which a symbol clock leaves a spectral line.
enum class clock_feature {
    power,
    steps,
    deviation,
    shifts,
    slow_shifts,
    keying,
    msk_pair,  //!< an offset modulation has no such line, but its square has two, one symbol rate apart
    oqpsk_pair //!< and here two symbol rates apart
};

//! Where to look for one family's symbol rate.
struct clock_search {
    std::vector<clock_feature> features; //!< the likeliest first
    double slowest = 0, fastest = 0;     //!< as shares of the bandwidth
};

//! The spectrum of `values`, padded to `size`, over its own background: about 1 but for lines. Of real values, the
//! lower half. `size` is a power of two from 64.
AMR_API std::vector<float> spectral_lines(const std::vector<float>& values, int size);
AMR_API std::vector<float> spectral_lines(const std::vector<gr_complex>& values, int size);

//! Gathers the lines of one signal's frames, which are centred and may differ in rate and length.
class AMR_API symbol_clock
{
public:
    struct line {
        double rate;     //!< baud
        double evidence; //!< nats
    };

    void add(const std::vector<gr_complex>& values, double frame_rate, clock_feature feature);

    //! Nothing if no line is beyond doubt.
    std::optional<line> estimate(double bandwidth, const clock_search& search) const;

private:
    struct ratios {
        std::vector<float> total;
        int frames = 0;
    };
    std::map<clock_feature, ratios> d_ratios;
    double d_step = 0; // Hz from bin to bin
    int d_bins = 0;
};

//! Frequencies are in cycles a sample.
struct tuned_estimate {
    double carrier;   //!< the centroid of the power above the noise
    double bandwidth; //!< holds 99% of that power
    double bandwidth_3db;
    double power_db;    //!< of the signal alone
    double snr_db;      //!< within `bandwidth`
    double symbol_rate; //!< NaN if there is none
};

//! Of the one signal in `values`; a fifth of the band must hold only noise. Samples that are not finite count as zero.
AMR_API tuned_estimate estimate_tuned(const gr_complex* values, int count, const clock_search* search);

//! The −3 dB bandwidth of all that `values` hold, in cycles a sample.
AMR_API double half_power_width(const gr_complex* values, int count);

} // namespace gr::amr
