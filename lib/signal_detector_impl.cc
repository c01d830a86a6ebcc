#include <gnuradio/amr/signal_detector.h>

#include "backlog.h"
#include "gathering.h"
#include "neighbours.h"
#include "pace.h"

#include <gnuradio/amr/radio_tags.h>
#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/io_signature.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <utility>

namespace gr::amr {
namespace {

constexpr int OUTPUT_BUFFER_FRAMES = 256; // lets a Python block downstream work in large batches
constexpr int FRAMES_IN_FLIGHT = 64;      // when shedding; those that have left can no longer be shed
constexpr int INPUT_SAMPLES = 4096;       // the least worth waking up for
constexpr int READS_IN_WINDOW = 4;        // a source that reads a pipe waits until it can fill half its buffer

pmt::pmt_t to_pmt(bool value) { return pmt::from_bool(value); }
pmt::pmt_t to_pmt(int64_t value) { return pmt::from_long(value); }
pmt::pmt_t to_pmt(double value) { return pmt::from_double(value); }

class signal_detector_impl : public signal_detector
{
public:
    signal_detector_impl(const detector_settings& settings, std::optional<bool> shed)
        : gr::block("signal_detector", io_signature::make(1, 1, sizeof(gr_complex)),
                    io_signature::make(1, 1, sizeof(gr_complex) * std::max(1, settings.frame_length))),
          d_detector(settings), d_shed_choice(shed), d_given(settings)
    {
        set_tag_propagation_policy(TPP_DONT);
        set_min_output_buffer(0, OUTPUT_BUFFER_FRAMES);
        // The buffer upstream is made to hold two of these. With the default, waking threads costs more than the FFT.
        const pace layout(settings.sample_rate);
        set_relative_rate(1, layout.window * layout.bins / 2 / READS_IN_WINDOW);
        d_detector.claim_memory();
    }

    void set(double detector_settings::* setting, double value) override
    {
        const std::lock_guard guard(d_shared_mutex);
        detector_settings changed = d_given;
        changed.*setting = value;
        changed.check();
        d_given = changed;
        if (std::find(d_changes.begin(), d_changes.end(), setting) == d_changes.end())
            d_changes.push_back(setting);
    }

    int64_t shed_frames() const override { return d_shed_frames; }

    std::string failure() const override
    {
        const std::lock_guard guard(d_shared_mutex);
        return d_failure;
    }

    bool start() override
    {
        d_sheds = d_shed_choice ? *d_shed_choice : is_fed_by_radio(*this);
        d_gathering = {};
        return true;
    }

    bool stop() override
    {
        set_max_output_buffer(0, -1); // GNU Radio has set it, and would shrink the buffer at the next start
        return true;
    }

    void forecast(int, gr_vector_int& required) override
    {
        // Asking for nothing gets general_work called once more after the input has ended.
        const auto reader = detail()->input(0);
        const bool has_work = !d_leaving.empty() || !d_detector.frames().empty() || reader->done();
        required[0] = has_work ? 0 : std::min(INPUT_SAMPLES, reader->max_possible_items_available() / 2);
    }

    int general_work(int capacity, gr_vector_int& available, gr_vector_const_void_star& input,
                     gr_vector_void_star& output) override
    try {
        if (!d_failure.empty()) // the detector may be half made
            return WORK_DONE;
        return work(static_cast<const gr_complex*>(input[0]), available[0], static_cast<gr_complex*>(output[0]),
                    capacity);
    } catch (const std::exception& error) { // which would end this thread alone, and leave the others waiting
        const std::lock_guard guard(d_shared_mutex);
        d_failure = dynamic_cast<const std::bad_alloc*>(&error) ? "out of memory" : error.what();
        d_logger->error("{}", d_failure);
        return WORK_DONE;
    }

private:
    int work(const gr_complex* input, int available, gr_complex* out, int capacity)
    {
        if (d_leaving.empty()) { // otherwise hold the input back until the output has drained
            if (available == 0 && input_is_spent()) {
                finish();
                if (d_leaving.empty())
                    return WORK_DONE;
            } else {
                // Half a buffer at a time, so that the source refills the other half meanwhile.
                const int count = std::min(available, detail()->input(0)->max_possible_items_available() / 2 + 1);
                take(input, count);
                consume_each(count);
                if (d_sheds)
                    release_what_fits();
                else if (!d_gathering.goes_on(d_detector.frames().size(), count / d_detector.settings().sample_rate))
                    release_all();
            }
        }
        int written = 0;
        for (; written < capacity && !d_leaving.empty(); written++, d_leaving.pop_front()) {
            frame& next = d_leaving.front();
            next.samples.resize(d_detector.settings().frame_length); // shedding may have emptied it
            out = std::copy(next.samples.begin(), next.samples.end(), out);
            pmt::pmt_t fields = pmt::make_dict();
            next.tag.each([&](const char* name, auto value) {
                fields = pmt::dict_add(fields, pmt::intern(name), to_pmt(value));
            });
            add_item_tag(0, nitems_written(0) + written, d_key, fields);
        }
        return written;
    }

    void release_all()
    {
        auto& frames = d_detector.frames();
        d_backlog.take(SIZE_MAX, d_leaving);
        std::move(frames.begin(), frames.end(), std::back_inserter(d_leaving));
        frames.clear();
    }

    //! Never fills the output, because the scheduler would then stop calling this block.
    void release_what_fits()
    {
        if (const int shed = d_backlog.add(d_detector.frames(), d_detector.time());
            shed && !d_shed_frames.fetch_add(shed))
            d_logger->warn("the classifier cannot keep up with the radio, so some frames are left out");
        const buffer_sptr out = detail()->output(0);
        const int most = std::min<int>(FRAMES_IN_FLIGHT, out->bufsize() / 2);
        d_backlog.take(std::max(0, most - items_in_flight(*this, out->get_sizeof_item())), d_leaving);
    }

    void finish()
    {
        d_detector.finish();
        release_all();
        d_backlog = {};
        d_radio = {};
        const std::lock_guard guard(d_shared_mutex);
        d_detector.configure(d_given); // the next stream owes nothing to this one's tags
    }

    detector_settings changed_settings()
    {
        const std::lock_guard guard(d_shared_mutex);
        detector_settings settings = d_detector.settings();
        for (const auto setting : std::exchange(d_changes, {}))
            settings.*setting = d_given.*setting;
        return settings;
    }

    void take(const gr_complex* samples, int count)
    {
        d_detector.configure(changed_settings());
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
            follow(change);
            taken = at;
        }
        d_detector.push(samples + taken, count - taken);
    }

    //! For tags on the next sample.
    void follow(const std::vector<tag_t>& tags)
    {
        const conversion since = conversion_before(*this);
        detector_settings settings = d_detector.settings();
        const double slack = (since.rate_factor == 1 ? 0.5 : 2) / settings.sample_rate; // a resampler moves each tag
        const bool interrupts = d_radio.interrupt(tags, d_detector.time(), slack);
        const radio_change change = d_radio.read(tags, d_detector.time(), since);
        if (!interrupts)
            return;
        settings.sample_rate = change.sample_rate.value_or(settings.sample_rate);
        settings.center_freq = change.center_freq.value_or(settings.center_freq);
        d_detector.interrupt(change.gap);
        d_detector.configure(settings);
    }

    bool input_is_spent()
    {
        const auto reader = detail()->input(0);
        gr::thread::scoped_lock guard(*reader->mutex());
        return reader->done() && reader->items_available() == 0;
    }

    detector d_detector;
    radio_tags d_radio;
    const std::optional<bool> d_shed_choice;
    bool d_sheds = false;
    backlog d_backlog;
    std::atomic<int64_t> d_shed_frames = 0;
    std::deque<frame> d_leaving;
    gathering d_gathering;
    mutable std::mutex d_shared_mutex; // for the three below, which other threads use
    std::string d_failure;
    detector_settings d_given; // by the constructor and the setters, whatever tags have said
    std::vector<double detector_settings::*> d_changes;
    const pmt::pmt_t d_key = pmt::intern(SIGNAL_TAG);
};

} // namespace

signal_detector::sptr signal_detector::make(const detector_settings& settings, std::optional<bool> shed)
{
    return gnuradio::make_block_sptr<signal_detector_impl>(settings, shed);
}

} // namespace gr::amr
