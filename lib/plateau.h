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

//! Tells a wide signal from the receiver's own passband by what Gaussian noise lacks.
class plateau_finder
{
public:
    static constexpr int LARGEST_FFT = 16384; //!< finds OFDM symbols of up to half as many samples

    //! The highest stretch of `floor`, if it is a signal. `loudest` is the highest short-term power of each bin
    //! in the image.
    std::optional<plateau> find(const spectrogram& past, const power_image& image, const series& floor,
                                const series& loudest);

private:
    // The last test, which stands while the floor keeps its shape.
    range d_bins;
    double d_level = 0;
    int d_age = 0; // rows
    bool d_modulated = false;
};

} // namespace gr::amr
