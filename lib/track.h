// One signal, as far as it has been seen.
#pragma once

#include "boxes.h"

#include <gnuradio/amr/detector.h>

namespace gr::amr {

//! Bins that a bare carrier occupies, at most.
constexpr double LINE_WIDTH = 4.5;
constexpr double SPEECH_BANDWIDTH_HZ = 4000;

struct track {
    explicit track(const box& found);

    //! Takes in another sighting, or another part, of the same signal.
    void absorb(const track& other);

    //! Notes a sighting in a new window. Older ones count for less, so that the band follows a drifting signal.
    void renew(int window);

    //! In bins, as closely as it is known.
    double width() const { return fine_width ? fine_width : band.width(); }
    bool is_as_narrow_as_speech(const pace& pace) const { return (width() - 2) * pace.bin_hz < SPEECH_BANDWIDTH_HZ; }

    //! Whether it is a burst that has stopped by `row`, and is due its first result whether or not another follows.
    bool has_stopped(int64_t row, const pace& pace) const;

    bool is_plateau() const { return ripple > 0; }

    //! A plateau with no noise beside it, which may well be noise itself.
    bool fills(range all_bins) const { return is_plateau() && extent.size() == all_bins.size(); }

    //! The fractional bin that halves `spectrum`.
    double median_bin() const;

    double energy_in(range bins) const { return sum(spectrum, bins.shifted(-extent.begin)); }

    range rows;              //!< from first to latest sighting
    range unframed;          //!< the rows since frames were last cut
    range extent;            //!< the bins of all sightings, skirts included
    series spectrum;         //!< recent energy above the noise in each bin of `extent`
    occupancy band;          //!< of `spectrum`
    double rows_on = 0;      //!< of `rows`, that held the signal
    double energy = 0;       //!< power summed over bins and rows
    double power = 0;        //!< summed over bins, in recent rows that held the signal
    float ripple = 0;        //!< see plateau
    bool is_product = false; //!< of another signal: followed, but never reported
    int64_t seen_by = 0;     //!< the end of the last window in which it was seen
    int64_t watched = 0;     //!< rows in the windows in which it was seen

    // Kept by the framer.
    bool reported = false;
    frame_tag tag;
    double frames_cut = 0, frame_credit = 0;
    int64_t credited_row = 0;
    double fine_width = 0; //!< bins, from the last close measurement
    double first_sample = -1, last_sample = -1;

private:
    double d_recent_rows;
};

} // namespace gr::amr
