// Joining boxes into signals, within a window and from one window to the next.
#pragma once

#include "comparison.h"

#include <list>

namespace gr::amr {

class tracker
{
public:
    //! `floor` is what boxes were found against; `noise` is lower under a plateau.
    tracker(const spectrogram& past, const series& floor, const series& noise, const pace& pace);

    void update(const std::vector<box>& boxes, range window, bool stream_ended);

    //! Rows of silence after which a signal has ended.
    double patience(const track& signal) const;

    std::list<track>& tracks() { return d_tracks; }

private:
    bool are_strangers(const track& a, const track& b) const;
    double likeness(const track& signal, const track& sighting) const;
    bool lies_under(const track& weak, const track& main) const;
    void join(int64_t end_row, bool all);
    void join_parts(track& main, const std::vector<track*>& others);
    void join_lines(track& main, const std::vector<track*>& others);
    void join_products(track& main, const std::vector<track*>& others);
    void merge(track& main, track& part);

    const spectrogram& d_past;
    const series& d_floor;
    const comparison d_view;
    const pace d_pace;
    std::list<track> d_tracks;
    int64_t d_joined_row = 0; // when all were last compared
};

} // namespace gr::amr
