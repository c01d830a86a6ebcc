// Signals so wide and steady that the noise floor has settled on top of them.
#pragma once

#include "power_image.h"

#include <optional>

namespace gr::amr {

struct plateau {
    range bins;
    float noise;  //!< the floor beside it, or an assumed one where it fills the band
    float ripple; //!< how many times its floor it reaches in places, by fading or by repeating itself
};

//! The power of each bin over some rows.
struct summary {
    range rows;
    series mean;
    series loudest; //!< over a short time

    //! Takes in the rows that follow.
    void extend(const summary& next);
};

//! Tells a wide signal from the receiver's own passband by what Gaussian noise lacks.
class plateau_finder
{
public:
    static constexpr int LARGEST_FFT = 16384; //!< finds OFDM symbols of up to half as many samples

    //! The highest stretch of `floor`, if it is a signal. `image` holds the latest of the rows.
    std::optional<plateau> find(const spectrogram& past, const power_image& image, const series& floor,
                                const summary& window);

private:
    // The last test, which stands while the floor keeps its shape.
    range d_bins;
    double d_level = 0;
    int64_t d_age = 0; // rows
    bool d_modulated = false;
};

} // namespace gr::amr
