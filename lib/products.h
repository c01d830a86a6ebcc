// Whether a weak patch is made by a stronger signal.
#pragma once

#include "comparison.h"

namespace gr::amr {

constexpr int CLICK_REACH = 3; //!< rows from a signal's edge that the click of its switching can lie

//! Modulation of the carrier `main`.
bool is_sideband(const comparison& view, const track& weak, const track& main);

//! What `main` spills beside its band in its loudest moments, as speech does.
bool is_outburst(const comparison& view, const track& weak, const track& main);

//! The splash around its own band with which `main` is switched on or off. That can be as strong as `main`.
bool is_click(const track& weak, const track& main);

//! A keying click or other emission that comes and goes with `main`.
bool follows(const comparison& view, const track& weak, const track& main);

//! What the receiver makes of `main`: its image, or a harmonic from clipping.
bool is_harmonic(const comparison& view, const track& weak, const track& main);

} // namespace gr::amr
