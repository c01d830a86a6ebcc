// The level of the noise in each bin.
#pragma once

#include "series.h"

#include <deque>

namespace gr::amr {

//! Independent powers in the mean over `rows` × `bins` cells of a half-overlapped Hann spectrogram.
inline double looks_in(double rows, double bins) { return rows / 1.06 * (bins + 0.94) / 1.94; }

/*!
 * Follows the quietest quarter of the recent past in each bin, then bridges whatever stands out of it.
 *
 * It keeps slopes, ripple and any plateau wider than WIDEST_BUMP of the band. A spectrum cannot tell such a
 * plateau from the receiver's passband; see plateau.h.
 */
class noise_floor
{
public:
    static constexpr double WIDEST_BUMP = 0.3;

    //! Adds the mean spectrum of `rows` consecutive rows.
    void add(const series& spectrum, int rows);

    //! The floor in each bin. At least one spectrum must have been added.
    series estimate() const;

private:
    series steady_level_db(double& deviation_db) const;
    bool hosts_bursts(range bump) const;
    void lower_passbands(const series& level, std::vector<bool>& raised) const;

    std::deque<series> d_history; // spectra, in cells of several bins
    int d_rows = 0;               // in the first of them
};

} // namespace gr::amr
