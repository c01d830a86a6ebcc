// What stands out of a spectrum in dB, and so is not its floor.
#pragma once

#include "series.h"

namespace gr::amr {

constexpr double WIDEST_BUMP = 0.3; //!< of the band
constexpr double PASSBAND_DB = 15;  //!< the least that a channel filter rejects
constexpr double FLAT_DB = 0.9;

//! Cells that stand out of `level`, with their skirts.
std::vector<bool> bumps(const series& level, double deviation_db);

//! The level of the flat shoulders that a broad signal stands on within `bump`, or -infinity if it has none.
float shoulder_of(const series& level, range bump, float outside);

} // namespace gr::amr
