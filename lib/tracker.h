// Joining boxes into signals, within a window and from one window to the next.
#pragma once

#include "comparison.h"

#include <list>
#include <unordered_set>

namespace gr::amr {

class tracker
{
public:
    //! `floor` is what boxes were found against; `noise` is lower under a plateau.
    tracker(const spectrogram& past, const series& floor, const series& noise, double sample_rate);

    void update(const std::vector<box>& boxes);

    //! Rows of silence after which a signal has ended.
    double patience(const track& signal) const;

    std::list<track>& tracks() { return d_tracks; }

private:
    double likeness(const track& signal, const track& sighting) const;
    bool lies_under(const track& weak, const track& main) const;
    void join(const std::unordered_set<const track*>& seen);
    void join_parts(track& main, const std::vector<track*>& others);
    void join_lines(track& main, const std::vector<track*>& others);
    void join_products(track& main, const std::vector<track*>& others);
    void merge(track& main, track& part);

    const spectrogram& d_past;
    const series& d_floor;
    const comparison d_view;
    const double d_rows_per_second, d_bin_hz;
    std::list<track> d_tracks;
};

} // namespace gr::amr
