// Whether separate patches of power come from one transmitter.
#pragma once

#include "track.h"

namespace gr::amr {

class kinship
{
public:
    kinship(const spectrogram& past, const series& noise) : d_past(past), d_noise(noise) {}

    //! Two parts of like strength: the tones of an FSK signal, or the formants of speech.
    bool are_parts(const track& a, const track& b) const;

    //! Lines that together have a constant envelope, such as FM by a tone or an FSK preamble.
    bool have_constant_envelope(const std::vector<track*>& parts) const;

    //! A sideband or skirt of `main`, known by its twin on the other side.
    bool is_sideband(const track& weak, const track& main) const;

    //! A keying click or other emission that comes and goes with `main`.
    bool follows(const track& weak, const track& main) const;

    //! What the receiver makes of `main`: its image, or a harmonic from clipping.
    bool is_harmonic(const track& weak, const track& main) const;

private:
    struct coupling {
        double strength = 0; //!< 0 for independent envelopes, -1 for exclusive ones, above 0 if they rise together
        double certainty = 0; //!< in standard errors
    };
    coupling couple(range rows, range a, range b) const;
    range usable(range rows) const;
    range bins_of(const track& signal) const { return signal.band.bins() & d_past.all_bins(); }

    const spectrogram& d_past;
    const series& d_noise;
};

} // namespace gr::amr
