#include <gnuradio/amr/signal_detector.h>

#include "radio_tags.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/io_signature.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace gr::amr {
namespace {

constexpr int OUTPUT_BUFFER_FRAMES = 128; // lets a Python block downstream work in large batches
constexpr int INPUT_SAMPLES = 4096;       // the least worth waking up for

pmt::pmt_t to_pmt(bool value) { return pmt::from_bool(value); }
pmt::pmt_t to_pmt(int64_t value) { return pmt::from_long(value); }
pmt::pmt_t to_pmt(double value) { return pmt::from_double(value); }

class signal_detector_impl : public signal_detector
{
public:
    explicit signal_detector_impl(const detector_settings& settings)
        : gr::block("signal_detector", io_signature::make(1, 1, sizeof(gr_complex)),
                    io_signature::make(1, 1, sizeof(gr_complex) * std::max(1, settings.frame_length))),
          d_detector(settings), d_wanted(settings)
    {
        set_tag_propagation_policy(TPP_DONT);
        set_min_output_buffer(0, OUTPUT_BUFFER_FRAMES);
    }

    void set(double detector_settings::* setting, double value) override
    {
        const std::lock_guard guard(d_wanted_mutex);
        detector_settings changed = d_wanted;
        changed.*setting = value;
        changed.check();
        d_wanted = changed;
    }

    void forecast(int, gr_vector_int& required) override
    {
        // Asking for nothing gets general_work called once more after the input has ended.
        const auto reader = detail()->input(0);
        const bool has_work = !d_detector.frames().empty() || reader->done();
        required[0] = has_work ? 0 : std::min(INPUT_SAMPLES, reader->max_possible_items_available() / 2);
    }

    int general_work(int capacity, gr_vector_int& available, gr_vector_const_void_star& input,
                     gr_vector_void_star& output) override
    {
        auto& frames = d_detector.frames();
        if (frames.empty()) { // otherwise hold the input back until the output has drained
            if (available[0] == 0 && input_is_spent()) {
                d_detector.finish();
                d_radio = {};
                if (frames.empty())
                    return WORK_DONE;
            }
            take(static_cast<const gr_complex*>(input[0]), available[0]);
            consume_each(available[0]);
        }
        auto* out = static_cast<gr_complex*>(output[0]);
        int written = 0;
        for (; written < capacity && !frames.empty(); written++, frames.pop_front()) {
            out = std::copy(frames.front().samples.begin(), frames.front().samples.end(), out);
            pmt::pmt_t fields = pmt::make_dict();
            frames.front().tag.each([&](const char* name, auto value) {
                fields = pmt::dict_add(fields, pmt::intern(name), to_pmt(value));
            });
            add_item_tag(0, nitems_written(0) + written, d_key, fields);
        }
        return written;
    }

private:
    detector_settings wanted()
    {
        const std::lock_guard guard(d_wanted_mutex);
        return d_wanted;
    }

    void take(const gr_complex* samples, int count)
    {
        d_detector.configure(d_radio.over(wanted()));
        std::vector<tag_t> tags;
        get_tags_in_window(tags, 0, 0, count);
        std::map<int, std::vector<tag_t>> changes;
        for (const tag_t& tag : tags) {
            if (radio_tags::is_one(tag))
                changes[tag.offset - nitems_read(0)].push_back(tag);
        }
        int taken = 0;
        for (const auto& [at, change] : changes) {
            d_detector.push(samples + taken, at - taken);
            d_radio.apply(change, d_detector);
            taken = at;
        }
        d_detector.push(samples + taken, count - taken);
    }

    bool input_is_spent()
    {
        const auto reader = detail()->input(0);
        gr::thread::scoped_lock guard(*reader->mutex());
        return reader->done() && reader->items_available() == 0;
    }

    detector d_detector;
    radio_tags d_radio;
    detector_settings d_wanted;
    std::mutex d_wanted_mutex;
    const pmt::pmt_t d_key = pmt::intern(SIGNAL_TAG);
};

} // namespace

signal_detector::sptr signal_detector::make(const detector_settings& settings)
{
    return gnuradio::make_block_sptr<signal_detector_impl>(settings);
}

bool input_has_ended(const gr::block& reader)
{
    const block_detail_sptr detail = reader.detail();
    return detail && detail->ninputs() > 0 && detail->input(0)->done();
}

} // namespace gr::amr
