// Measurements that show whether two patches of power come from one transmitter.
#pragma once

#include "track.h"

namespace gr::amr {

constexpr int TESTED_SAMPLES = 8192, TESTED_ROWS = 1024; // bound the work for one comparison
constexpr double CERTAIN = 4.5;                          // standard errors

//! E|x|⁴ ÷ (E|x|²)² of a signal, from its power with `noise` added.
double kurtosis(const series& power, double noise);

//! How the envelopes of two bands move together.
struct coupling {
    double strength = 0;    //!< 0 for independent envelopes, -1 for exclusive ones, above 0 if they rise together
    double correlation = 0; //!< of the envelopes, from -1 to 1
    double error = 1e9;     //!< the standard error of `strength`
    double swing = 0;       //!< the lesser of the two E|x|⁴ ÷ (E|x|²)²: 1 if constant, 2 if noise, more for syllables

    bool is_certain(double errors) const { return std::abs(strength) > errors * error; }
};

struct comparison {
    const spectrogram& past;
    const series& noise;

    coupling couple(range rows, range a, range b) const;

    //! How many of their two ends are edges of a burst, if both ends coincide.
    int shared_edges(const track& a, const track& b) const;

    //! Whether `weak` lies within the time of the burst `main`, and starts or stops with it.
    bool shares_an_edge(const track& weak, const track& main) const;

    //! From 0 to 1, beyond chance: how far `weak` has the phase of `main` times `order`.
    double coherence(const track& weak, const track& main, int order) const;

    //! The mirror image of `weak` about the bin `centre`.
    range twin_of(const track& weak, double centre) const;

    //! Whether, while `main` is on, that image's power is within `tolerance` times that of `weak`.
    bool has_twin(const track& weak, const track& main, double centre, double tolerance) const;

    //! From centre to centre. What a signal spills beyond one end of the band folds in at the other.
    double bins_between(const track& a, const track& b) const
    {
        return std::abs(std::remainder(a.band.centre - b.band.centre, past.bins()));
    }

    range usable(range rows) const;
    range bins_of(const track& signal) const { return signal.band.bins() & past.all_bins(); }
};

} // namespace gr::amr
