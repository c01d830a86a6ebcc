// Whether patches of like strength are one signal.
#pragma once

#include "comparison.h"

namespace gr::amr {

//! Two parts of like strength: the tones of an FSK signal, or the formants of speech.
bool are_parts(const comparison& view, const track& a, const track& b);

//! Evenly spaced lines whose sum has a constant envelope, as FM by a tone has. The second is the nearest to the first.
bool have_constant_envelope(const comparison& view, const std::vector<track*>& parts);

} // namespace gr::amr
