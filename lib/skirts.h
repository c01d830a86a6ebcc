// Whether a weak patch is a side lobe of a stronger signal.
#pragma once

#include "comparison.h"

namespace gr::amr {

//! Known by its level for its distance, by its times, or by its twin on the other side.
bool is_skirt(const comparison& view, const track& weak, const track& main);

} // namespace gr::amr
