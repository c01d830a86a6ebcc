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

    //! Three or more evenly spaced lines, nearest the first one first, that together have a constant envelope, such as FM by a tone or an FSK preamble.
    bool have_constant_envelope(const std::vector<track*>& parts) const;

    //! Modulation of the carrier `main`.
    bool is_sideband(const track& weak, const track& main) const;

    //! What `main` spills beside its band in its loudest moments, as speech does.
    bool is_outburst(const track& weak, const track& main) const;

    //! A side lobe of `main`, known by its twin on the other side.
    bool is_skirt(const track& weak, const track& main) const;

    //! A keying click or other emission that comes and goes with `main`.
    bool follows(const track& weak, const track& main) const;

    //! What the receiver makes of `main`: its image, or a harmonic from clipping.
    bool is_harmonic(const track& weak, const track& main) const;

private:
    struct coupling {
        double strength = 0;    //!< 0 for independent envelopes, -1 for exclusive ones, above 0 if they rise together
        double correlation = 0; //!< of the envelopes, from -1 to 1
        double error = 1e9;     //!< the standard error of `strength`
        double swing = 0; //!< the lesser of the two E|x|⁴ ÷ (E|x|²)²: 1 if constant, 2 if noise, more for syllables

        bool is_certain(double errors) const { return std::abs(strength) > errors * error; }
    };
    coupling couple(range rows, range a, range b) const;
    //! How many of their two ends are edges of a burst, if both ends coincide.
    int shared_edges(const track& a, const track& b) const;
    //! From 0 to 1, beyond chance: how far `weak` has the phase of `main` times `order`.
    double coherence(const track& weak, const track& main, int order) const;
    range twin_of(const track& weak, const track& main) const;
    bool has_twin(const track& weak, const track& main, double tolerance) const;
    range usable(range rows) const;
    range bins_of(const track& signal) const { return signal.band.bins() & d_past.all_bins(); }

    const spectrogram& d_past;
    const series& d_noise;
};

} // namespace gr::amr
