// Following signals from one window to the next.
#pragma once

#include "joiner.h"

namespace gr::amr {

class tracker
{
public:
    tracker(const spectrogram& past, const series& floor, const series& noise, const pace& pace);

    void update(const std::vector<box>& boxes, range window, bool stream_ended);

    std::list<track>& tracks() { return d_tracks; }

private:
    const pace d_pace;
    joiner d_joiner;
    std::list<track> d_tracks;
};

} // namespace gr::amr
