// The power in each cell of the window that is being searched.
#pragma once

#include "pace.h"
#include "spectrogram.h"

namespace gr::amr {

class power_image
{
public:
    static constexpr int MOST_ROWS = pace::FULL_WINDOW;
    static constexpr int PARTS = 16; //!< of the band, whose total power is kept for each row

    explicit power_image(const spectrogram& past);

    //! Reads `rows`, and returns the mean spectrum of each whole `piece` of them.
    std::vector<series> load(range rows, int piece);

    //! Touches, and so erases, every row.
    void claim_memory() { std::fill_n(d_cells.get(), MOST_ROWS * d_stride, 0.f); }

    range rows() const { return d_rows; }
    range all_bins() const { return d_past.all_bins(); }
    plane cells(range rows, range bins) const;

    //! The mean power of each bin, as loaded.
    const series& spectrum() const { return d_spectrum; }

    //! The same without the few rows in which a click covers the band, which would join all steady signals into one.
    series spectrum_between_clicks(const series& floor) const;

    //! For each row as loaded, power ÷ `floor` in the parts that lie within `bins`, which must hold one.
    series course(range bins, const series& floor) const;

    //! Sets cells to the floor.
    void wipe(range rows, range bins, const series& floor);

private:
    float* cell(int64_t row, int64_t bin) const { return &d_cells[(row - d_rows.begin) * d_stride + bin]; }
    int part_size() const { return d_past.bins() / PARTS; }

    const spectrogram& d_past;
    const int d_stride;
    pages<float> d_cells;
    range d_rows;
    series d_spectrum;
    series d_parts; // rows × PARTS
};

} // namespace gr::amr
