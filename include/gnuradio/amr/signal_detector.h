#pragma once

#include <gnuradio/amr/detector.h>
#include <gnuradio/block.h>

#include <optional>
#include <string>

namespace gr::amr {

//! The key of the stream tag on every frame. Its value is a dictionary of frame_tag's fields.
constexpr const char* SIGNAL_TAG = "amr_signal";

/*!
 * gr::amr::detector as a block: complex samples in, tagged vectors of frame_length out.
 *
 * It follows the tags rx_freq, rx_rate and rx_time. Of a tag and a setter, the later one holds.
 */
class AMR_API signal_detector : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<signal_detector>;

    /*!
     * With `shed`, frames that the reader is too slow for are dropped, fairly across signals, and the input never
     * waits. By default that is so only behind a radio's own source block.
     */
    static sptr make(const detector_settings& settings, std::optional<bool> shed = {});

    //! How many frames have been dropped.
    virtual int64_t shed_frames() const = 0;

    //! What ended the block early, such as a lack of memory; empty if nothing did.
    virtual std::string failure() const = 0;

    //! Changes one setting, from any thread. Throws std::invalid_argument for a bad value.
    virtual void set(double detector_settings::* setting, double value) = 0;
};

} // namespace gr::amr
