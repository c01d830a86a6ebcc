// A classifier's call costs as much as several frames, so those of a recording gather before they leave.
#pragma once

#include <chrono>
#include <cstddef>

namespace gr::amr {

class gathering
{
public:
    //! Whether the `frames` that are ready should wait for more, now that `seconds` more of the stream have come.
    bool goes_on(size_t frames, double seconds);

private:
    using clock = std::chrono::steady_clock;

    clock::time_point d_released = clock::now(), d_last_input = d_released;
    double d_lead = 0; // seconds by which the stream has lately come faster than any radio's
};

} // namespace gr::amr
