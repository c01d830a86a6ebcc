// Finding the rectangles of time and frequency that hold power, in one window of the spectrogram.
#pragma once

#include "plateau.h"
#include "screen.h"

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
    explicit box_finder(power_image& image) : d_image(image) {}

    //! Wipes what it finds from the image. `with_last` also tries the last window and this one as one, for faint lines.
    std::vector<box> find(const series& floor, bool with_last);

private:
    //! The mean of power ÷ floor in each of `bins`.
    series ratio_in(range rows, range bins) const;
    std::vector<range> times_of(range bins, range within) const;
    void search(const series& ratio, int averaged, range rows, range bins, range seed, int depth);
    void claim(range rows, range bins);

    power_image& d_image;
    screen d_screen;
    range d_rows;
    series d_floor, d_weights; // and 1 ÷ floor
    series d_last_rest;        // the mean ratio that the last window's first look left
    std::vector<box> d_boxes;
};

//! The part of `rows` in which a plateau is on the air.
std::optional<box> trace(const spectrogram& past, range rows, const plateau& wide, const series& floor);

} // namespace gr::amr
