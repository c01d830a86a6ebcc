// Finding the rectangles of time and frequency that hold power, in one window of the spectrogram.
#pragma once

#include "plateau.h"

namespace gr::amr {

struct box {
    range rows, bins;
    series excess;    //!< mean power above the noise in each of `bins`
    float ripple = 0; //!< of a plateau; 0 for any other box
};

/*!
 * Looks at ever shorter slices of the window. Each band that shows in a slice is narrowed in time and in
 * frequency by turns, then wiped out, so that whatever it hid or outshone shows in the next look.
 */
class box_finder
{
public:
    explicit box_finder(const spectrogram& past) : d_past(past) {}

    //! Reads the power of `rows`, which the other methods then work on.
    void load(range rows);

    //! The mean of the loaded image over `rows`: power until find() is called.
    series spectrum(range rows, range bins) const;

    std::vector<box> find(const series& floor);

    //! The times at which a plateau is on the air.
    std::vector<box> trace(const plateau& wide, const series& floor) const;

private:
    float* row(int64_t index) { return &d_image[(index - d_rows.begin) * d_past.bins()]; }
    const float* row(int64_t index) const { return &d_image[(index - d_rows.begin) * d_past.bins()]; }
    std::vector<range> times_of(range bins, range within) const;
    //! Without the few rows in which a click covers the band, which would join all steady signals into one.
    series spectrum_between_clicks() const;
    void search(const series& ratio, range rows, range bins, range seed, int depth);
    void claim(range rows, range bins);

    const spectrogram& d_past;
    range d_rows;
    series d_image; // rows × bins
    series d_floor;
    std::vector<box> d_boxes;
};

} // namespace gr::amr
