// Whether what is seen now goes on from what was seen before.
#pragma once

#include "track.h"

namespace gr::amr {

constexpr double PLATEAU_PART = 4; //!< how many times narrower than a plateau its own parts can be
constexpr double PART_POWER = 30;  //!< weaker than this, a patch is a sideband at most

//! Rows of silence after which a signal has ended.
double patience(const track& signal, const pace& pace);

//! Whether one is a sparse train of bursts and the other a burst of its own. Joined, they would span a wider band and
//! a longer time, and so take in ever more of a busy band.
bool are_strangers(const track& a, const track& b, const pace& pace);

//! How well a sighting continues a signal, or 0 if it does not.
double likeness(const track& signal, const track& sighting, const pace& pace);

} // namespace gr::amr
