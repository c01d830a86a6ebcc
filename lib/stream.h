// Everything that is learnt from one uninterrupted run of samples.
#pragma once

#include "framer.h"
#include "noise_floor.h"
#include "tracker.h"

namespace gr::amr {

//! What is too costly to make again at each retune.
struct workspace {
    workspace(transforms& ffts, int bins);

    spectrogram past;
    power_image image;
    box_finder finder;
};

class stream
{
public:
    stream(workspace& space, const detector_settings& settings, stream_place& place, std::deque<frame>& frames);

    void push(const gr_complex* values, size_t count);

    //! Closes the open signals. Nothing may be pushed afterwards.
    void finish();

private:
    void remove_offset(int64_t end_row);

    //! Reads `rows` into the image, and each `piece` of them into the floor's history.
    summary load(range rows, int piece);
    void search(int64_t end_row, bool stream_ended);
    void serve(bool stream_ended);

    const pace d_pace;
    spectrogram& d_past;
    power_image& d_image;
    box_finder& d_finder;
    noise_floor d_history;
    series d_estimate, d_floor, d_noise;
    summary d_window; // the rows since the last full window
    plateau_finder d_plateaus;
    std::optional<plateau> d_plateau;
    tracker d_tracker;
    framer d_framer;
    int64_t d_carrier_test_row = 0; // of the next test
    bool d_carrier_at_dc = false;
    int64_t d_next_row = 1; // row 0 is half padding
};

} // namespace gr::amr
