// Sidebands of a carrier, known by their phase: the two at each distance turn against each other around it.
#pragma once

#include "spectrogram.h"

namespace gr::amr {

//! Noise, a sloping floor and neighbours have no such phase, so this finds sidebands far below the floor.
class sidebands
{
public:
    //! Looks `distances` bins from the carrier at fractional bin `carrier`.
    sidebands(const spectrogram& past, range rows, double carrier, range distances);

    //! Whether there are sidebands at `distances` bins from the carrier.
    bool lie_at(range distances) const { return certainty(distances) > CERTAIN; }

    //! The distance that holds the bulk of any amplitude modulation, or 0 if there is none.
    int reach() const;

private:
    static constexpr double CERTAIN = 5; // standard errors
    double certainty(range distances) const;

    series d_locked, d_skew, d_variance; // at each distance, relative to the carrier's power
};

} // namespace gr::amr
