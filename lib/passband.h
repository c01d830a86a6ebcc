// Which bins a signal's frames are cut from.
#pragma once

#include "track.h"

#include <list>

namespace gr::amr {

struct passband {
    range bins;
    int reach; //!< bins on each side of a carrier that faint modulation is known to fill, or 0
};

passband choose_passband(const spectrogram& past, const track& signal, range rows, const std::list<track>& neighbours);

} // namespace gr::amr
