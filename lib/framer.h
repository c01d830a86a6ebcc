// Cutting tagged frames from tracked signals.
#pragma once

#include "measure.h"
#include "track.h"

#include <list>

namespace gr::amr {

//! Where the samples since the last interruption stand in the whole stream.
struct stream_place {
    double start = 0;    //!< seconds
    int64_t signals = 0; //!< reported so far
};

class framer
{
public:
    framer(const spectrogram& past, const series& noise, const detector_settings& settings, stream_place& place,
           std::deque<frame>& frames);

    //! Cuts the frames that are due from `signal`. If it has `ended`, its last frame says so.
    void serve(track& signal, const std::list<track>& neighbours, bool ended);

private:
    double rows_per_frame(const track& signal) const;
    void earn_frames(track& signal) const;
    range loudest_rows(const track& signal, int64_t count) const;
    void cut(track& signal, const std::list<track>& neighbours, bool urgent);
    void add_frames(track& signal, channel& band, const measurement& found);
    void describe(track& signal) const;

    const spectrogram& d_past;
    const series& d_noise;
    const detector_settings& d_settings;
    const pace d_pace;
    stream_place& d_place;
    std::deque<frame>& d_frames;
};

} // namespace gr::amr
