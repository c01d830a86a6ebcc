// The frames that a classifier is not yet ready for, when the source is a radio and cannot wait.
#pragma once

#include <gnuradio/amr/detector.h>

#include <unordered_map>

namespace gr::amr {

/*!
 * Signals take turns, and frames that grow old are shed. A signal of which any frame has left always gets its last
 * one, if only as an empty frame.
 */
class backlog
{
public:
    //! Empties `frames` into the backlog at `now`, in seconds of the stream, and returns how many frames were shed.
    int add(std::deque<frame>& frames, double now);

    //! Moves up to `count` frames to `out`. Those of one signal keep their order.
    void take(size_t count, std::deque<frame>& out);

    bool empty() const { return d_waiting.empty(); }

private:
    struct entry {
        frame content;
        double since; // seconds
    };
    struct standing {
        int64_t turn; // lower goes first
        bool is_served = false;
    };

    std::deque<entry> d_waiting;
    std::unordered_map<int64_t, standing> d_signals; // by signal_id
    int64_t d_turns = 0;
};

} // namespace gr::amr
