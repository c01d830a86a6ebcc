#pragma once

#include <gnuradio/amr/api.h>
#include <gnuradio/gr_complex.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

namespace gr::amr {

//! A frame's sample rate divided by its signal's bandwidth.
constexpr double OVERSAMPLING = 2.5;

struct AMR_API detector_settings {
    double sample_rate = 1e6;     //!< Hz
    double center_freq = 0;       //!< Hz, added to every frequency
    int frame_length = 4096;      //!< samples
    double threshold_db = -3;     //!< the weakest in-band SNR to report
    double min_bandwidth = 0;     //!< Hz; narrower signals are not reported
    double max_bandwidth = 0;     //!< Hz; wider signals are not reported; 0 is no limit
    double frames_per_second = 1; //!< for each signal, once its first frames are out

    //! Throws std::invalid_argument for a bad setting.
    void check() const;
};

//! What is known of a signal when one of its frames leaves.
struct frame_tag {
    int64_t signal_id = 0;
    double start = 0, duration = 0;      //!< seconds
    double frequency = 0, bandwidth = 0; //!< Hz
    double power_db = 0, snr_db = 0;
    double frame_rate = 0;   //!< this frame's sample rate, Hz
    int64_t length = 0;      //!< samples of signal; zeros follow them
    bool background = false; //!< placed like a receiver's own noise: wide, faint or around DC
    bool more = false;       //!< the next frame was cut with this one, so a result can wait for it
    bool last = false;       //!< the signal has ended

    //! Calls visit(name, value) for each field.
    template <class Visitor>
    void each(Visitor visit) const
    {
        visit("signal_id", signal_id), visit("start", start), visit("duration", duration);
        visit("frequency", frequency), visit("bandwidth", bandwidth);
        visit("power_db", power_db), visit("snr_db", snr_db);
        visit("frame_rate", frame_rate), visit("length", length);
        visit("background", background), visit("more", more), visit("last", last);
    }
};

struct frame {
    frame_tag tag;
    std::vector<gr_complex> samples; //!< frame_length of them, with unit power over tag.length
};

/*!
 * Finds signals in a stream of samples and cuts centred, resampled frames from each.
 *
 * The frames do not depend on how the stream is divided among calls to push().
 */
class AMR_API detector
{
public:
    //! Throws std::invalid_argument for a bad setting.
    explicit detector(const detector_settings& settings);
    ~detector();

    //! Before the first push(): takes now the pages that the first half second would stall on.
    void claim_memory();

    void push(const gr_complex* samples, size_t count);

    //! Closes the open signals, because the next sample does not follow the last: `gap` seconds are missing.
    void interrupt(double gap = 0);

    //! Applies to the samples that follow. A new rate or frequency interrupts. The frame length cannot change.
    void configure(const detector_settings& settings);
    const detector_settings& settings() const;

    //! Seconds from the start of the stream to the next sample, gaps included.
    double time() const;

    //! Ends the stream and closes its open signals. The next push() starts a new stream.
    void finish();

    //! Frames that are ready, oldest first. The caller removes them.
    std::deque<frame>& frames();

private:
    struct state;
    std::unique_ptr<state> d_state;
};

} // namespace gr::amr
