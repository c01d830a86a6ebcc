// Whether a weak patch is made by a stronger signal.
#pragma once

#include "comparison.h"

namespace gr::amr {

//! Modulation of the carrier `main`.
bool is_sideband(const comparison& view, const track& weak, const track& main);

//! What `main` spills beside its band in its loudest moments, as speech does.
bool is_outburst(const comparison& view, const track& weak, const track& main);

//! A side lobe of `main`, known by its twin on the other side.
bool is_skirt(const comparison& view, const track& weak, const track& main);

//! A keying click or other emission that comes and goes with `main`.
bool follows(const comparison& view, const track& weak, const track& main);

//! What the receiver makes of `main`: its image, or a harmonic from clipping.
bool is_harmonic(const comparison& view, const track& weak, const track& main);

} // namespace gr::amr
