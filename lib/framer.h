// Cutting tagged frames from tracked signals.
#pragma once

#include "measure.h"
#include "track.h"

#include <list>

namespace gr::amr {

class framer
{
public:
    framer(const spectrogram& past, const series& noise, const detector_settings& settings, std::deque<frame>& frames);

    //! Cuts the frames that are due from `signal`. If it has `ended`, its last frame says so.
    void serve(track& signal, const std::list<track>& neighbours, bool ended);

private:
    double rows_per_frame(const track& signal) const;
    range loudest_rows(const track& signal, int64_t count) const;
    void cut(track& signal, const std::list<track>& neighbours, bool urgent);
    void add_frames(track& signal, channel& band, const measurement& found);
    void describe(track& signal) const;

    const spectrogram& d_past;
    const series& d_noise;
    const detector_settings d_settings;
    std::deque<frame>& d_frames;
    int64_t d_signals = 0;
};

} // namespace gr::amr
