// Making one signal of the tracks that one transmitter causes.
#pragma once

#include "comparison.h"

#include <list>

namespace gr::amr {

class joiner
{
public:
    //! `floor` is what boxes were found against; `noise` is lower under a plateau.
    joiner(const spectrogram& past, const series& floor, const series& noise, const pace& pace);

    //! Merges parts and marks products. Unless `all`, only among tracks whose first result cannot wait.
    void join(std::list<track>& tracks, int64_t end_row, bool all);

private:
    bool lies_under(const track& weak, const track& main) const;
    void join_parts(track& main, const std::vector<track*>& others);
    void join_lines(track& main, const std::vector<track*>& others);
    void join_products(track& main, const std::vector<track*>& others);
    void merge(track& main, track& part);

    const spectrogram& d_past;
    const series& d_floor;
    const comparison d_view;
    const pace d_pace;
    int64_t d_joined_row = 0; // when all were last compared
};

} // namespace gr::amr
