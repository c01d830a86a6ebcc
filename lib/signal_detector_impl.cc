#include <gnuradio/amr/signal_detector.h>
#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/io_signature.h>

#include <algorithm>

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
          d_detector(settings)
    {
        set_tag_propagation_policy(TPP_DONT);
        set_min_output_buffer(0, OUTPUT_BUFFER_FRAMES);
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
            if (available[0] == 0 && input_has_ended()) {
                d_detector.finish();
                if (frames.empty())
                    return WORK_DONE;
            }
            d_detector.push(static_cast<const gr_complex*>(input[0]), available[0]);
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
    bool input_has_ended()
    {
        const auto reader = detail()->input(0);
        gr::thread::scoped_lock guard(*reader->mutex());
        return reader->done() && reader->items_available() == 0;
    }

    detector d_detector;
    const pmt::pmt_t d_key = pmt::intern(SIGNAL_TAG);
};

} // namespace

signal_detector::sptr signal_detector::make(const detector_settings& settings)
{
    return gnuradio::make_block_sptr<signal_detector_impl>(settings);
}

} // namespace gr::amr
