// How the spectrogram is laid out and searched at each sample rate.
#pragma once

#include "series.h"

namespace gr::amr {

struct pace {
    static constexpr int FULL_WINDOW = 256; //!< rows
    static constexpr int FEWEST_BINS = 1024, MOST_BINS = 8192;
    static constexpr double WIDEST_BIN_HZ = 3200;
    static constexpr double PROMPT_RATE = 2e6; //!< Hz; from here, half a window is short enough for results in 50 ms

    explicit pace(double sample_rate)
        : bins(std::max(FEWEST_BINS, power_of_two_from(std::min<double>(MOST_BINS, sample_rate / WIDEST_BIN_HZ)))),
          is_prompt(sample_rate >= PROMPT_RATE), window(is_prompt ? FULL_WINDOW / 2 : FULL_WINDOW),
          bin_hz(sample_rate / bins), rows_per_second(2 * bin_hz)
    {
    }

    //! The search starts at row 1, since row 0 is half padding.
    static bool ends_full_window(int64_t end_row) { return (end_row - 1) % FULL_WINDOW == 0; }

    const int bins;
    const bool is_prompt;
    const int window; //!< rows that are searched at a time
    const double bin_hz, rows_per_second;
};

} // namespace gr::amr
