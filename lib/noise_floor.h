// The level of the noise in each bin.
#pragma once

#include "series.h"

namespace gr::amr {

/*!
 * Follows the quietest quarter of the recent past in each bin, then bridges whatever stands out of it.
 *
 * It keeps slopes, ripple and any plateau wider than WIDEST_BUMP of the band. A spectrum cannot tell such a
 * plateau from the receiver's passband; see plateau.h.
 */
class noise_floor
{
public:
    //! Adds the mean spectrum of `rows` consecutive rows.
    void add(const series& spectrum, int rows);

    bool empty() const { return d_added == 0; }

    //! The floor in each bin, unless it is empty.
    series estimate() const;

private:
    static constexpr int64_t HISTORY = 32;

    int64_t entries() const { return std::min(d_added, HISTORY); }
    series steady_level_db(double& deviation_db) const;
    bool hosts_bursts(range bump) const;
    void lower_passbands(const series& level, std::vector<bool>& raised) const;

    series d_history; // the latest spectra in any order, each in cells of several bins
    int64_t d_cells = 0, d_added = 0;
    int d_rows = 0; // in the first spectrum
};

} // namespace gr::amr
