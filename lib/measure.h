// A close look at one signal's samples: when it is on, and exactly where.
#pragma once

#include "spectrogram.h"

namespace gr::amr {

struct measurement {
    range on;             //!< samples of the channel
    double centre, width; //!< cycles a sample of the channel
    double snr;           //!< within `width`, over `on`, as a ratio; 0 if nothing stands out
};

//! `density` is the noise's power if it filled the channel; it fills only `passband`, a share of the channel.
measurement measure(transforms& ffts, const samples& values, double density, double passband, double narrowest);

//! Whether a constant that was taken for the receiver's DC offset is really the carrier of `values`.
bool is_carrier_of(gr_complex offset, const channel& signal, int64_t dc_bin);

//! Adds a constant of the input stream back into a channel.
void restore_offset(gr_complex offset, channel& signal, int64_t dc_bin);

} // namespace gr::amr
