#include "framer.h"

#include "passband.h"
#include "resampler.h"

#include <utility>

namespace gr::amr {
namespace {

constexpr double FIRST_FRAMES = 8;                      // of a signal, cut as soon as they exist
constexpr double CLEAR_FIRST_FRAMES = 5, CLEAR_DB = 12; // a clear signal needs fewer
constexpr double LONGEST_WAIT_S = 10;                   // for a narrow signal to fill a frame
constexpr double NARROWEST = 1e-4;                      // of the sample rate; a carrier is given this bandwidth
constexpr double QUIET_FRAME = 0.1;                     // of the loudest frame's energy
constexpr double OVERSHADOWED = 30;                     // measured power ÷ tracked power
constexpr double MOST_BROKEN = 0.2;                     // of the samples; more leave a shape that is not the signal's
constexpr double FAINTEST_CELL = 1000 * LOWEST_FLOOR;   // or that floor, and not the noise, would cut off its edges
constexpr int SETTLED_ROWS = 192;
constexpr int FEWEST_SAMPLES = 16;
constexpr double WIDE = 0.6, FAINT_DB = 6, NEAR_DC = 0.005, WIDEST_DC_HUMP = 0.1; // for frame_tag::background
constexpr int CHOICES = 4; // frames' worth of the latest rows, that a named signal's next frame is chosen from

//! Whether enough frames are out for one more to change little.
bool is_named(const track& signal) { return signal.frames_cut >= FIRST_FRAMES / 2; }

} // namespace

framer::framer(const spectrogram& past, const series& noise, const detector_settings& settings, stream_place& place,
               std::deque<frame>& frames)
    : d_past(past), d_noise(noise), d_settings(settings), d_pace(settings.sample_rate), d_place(place), d_frames(frames)
{
}

double framer::rows_per_frame(const track& signal) const
{
    return 2 * d_settings.frame_length / (OVERSAMPLING * signal.width());
}

void framer::earn_frames(track& signal) const
{
    // All signals earn at the same moments, so that their frames reach the classifier together.
    const auto due = [&](int64_t row) {
        return std::floor(row / d_pace.rows_per_second * d_settings.frames_per_second);
    };
    const int64_t now = d_past.rows().end;
    const double earned = signal.credited_row ? due(now) - due(signal.credited_row) : FIRST_FRAMES;
    const bool is_clear = signal.power > from_db(CLEAR_DB) * sum(d_noise, signal.band.bins());
    signal.frame_credit = std::min(is_clear ? CLEAR_FIRST_FRAMES : FIRST_FRAMES, signal.frame_credit + earned);
    signal.credited_row = now;
}

void framer::serve(track& signal, const std::list<track>& neighbours, bool ended)
{
    if (signal.is_product)
        return;
    earn_frames(signal);
    const size_t before = d_frames.size();
    if (!signal.unframed.empty() && signal.frame_credit >= 1) {
        const int64_t now = d_past.rows().end, waited = now - signal.unframed.begin, silent = now - signal.rows.end;
        // A signal that has gone quiet has nothing new to say until it comes back or ends.
        const bool is_quiet = d_pace.is_prompt && silent >= d_pace.window;
        const bool overdue = waited > std::min(0.85 * d_past.capacity(), LONGEST_WAIT_S * d_pace.rows_per_second) &&
                             !(is_quiet && is_named(signal));
        // A signal's first moments may show only a part of it.
        const bool known = signal.watched > pace::FULL_WINDOW || waited >= SETTLED_ROWS;
        const bool urgent = ended || overdue || signal.has_stopped(now, d_pace);
        if (urgent || (known && !is_quiet && waited >= rows_per_frame(signal)))
            cut(signal, neighbours, urgent);
    }
    if (!signal.reported)
        return;
    if (ended && d_frames.size() == before) // an empty frame carries the news
        d_frames.push_back({ {}, samples(d_settings.frame_length) });
    if (d_frames.size() > before)
        describe(signal);
    for (size_t i = before; i < d_frames.size(); i++) {
        signal.tag.length = d_frames[i].tag.length;
        signal.tag.more = i + 1 < d_frames.size();
        signal.tag.last = ended && !signal.tag.more;
        d_frames[i].tag = signal.tag;
    }
}

range framer::loudest_rows(const track& signal, int64_t count) const
{
    range rows = signal.unframed & d_past.rows();
    if (is_named(signal))
        rows.begin = std::max(rows.begin, rows.end - std::max<int64_t>(CHOICES * count, pace::FULL_WINDOW));
    if (rows.size() <= count)
        return rows;
    const series level = d_past.envelope(rows, signal.band.bins() & d_past.all_bins());
    double total = sum(level, { 0, count }), best = total;
    int64_t first = 0;
    for (int64_t i = count; i < rows.size(); i++) {
        total += level[i] - level[i - count];
        if (total > 1.2 * best) // among equals the earliest, which holds the signal's start
            best = total, first = i - count + 1;
    }
    return range{ first, first + count }.shifted(rows.begin);
}

void framer::cut(track& signal, const std::list<track>& neighbours, bool urgent)
{
    const range chosen =
        loudest_rows(signal, std::ceil(std::floor(signal.frame_credit) * rows_per_frame(signal) * 1.1));
    const range rows = chosen.widened(1) & d_past.rows();
    const range unframed = std::exchange(signal.unframed, {});
    if (rows.size() < 2 || d_past.broken_share(rows) > MOST_BROKEN)
        return;
    const auto [bins, reach] = choose_passband(d_past, signal, rows, neighbours);
    channel band = d_past.extract(rows, bins, d_past.channel_size(bins));
    const double bins_per_cycle = band.size, samples_per_value = d_past.bins() / bins_per_cycle;
    const int64_t first_sample = rows.begin * d_past.hop();
    band.values.resize(
        std::min<size_t>(band.values.size(), (d_past.sample_count() - first_sample) / samples_per_value));
    if (band.values.size() < FEWEST_SAMPLES)
        return;
    if (d_past.offset() != 0.f && bins.holds(d_past.hop()) && is_carrier_of(d_past.offset(), band, d_past.hop()))
        restore_offset(d_past.offset(), band, d_past.hop());

    measurement found = measure(d_past.ffts(), band.values, mean(d_noise, bins) / samples_per_value,
                                bins.size() / bins_per_cycle, NARROWEST * samples_per_value);
    if (found.snr < from_db(d_settings.threshold_db) || found.snr * mean(d_noise, bins) < FAINTEST_CELL)
        return;
    // A faint signal's band may hold a strong one, which is all that the measurement then sees.
    const double measured =
        found.snr * found.width * bins_per_cycle * mean(d_noise, bins) * found.on.size() / band.values.size();
    if (!signal.is_plateau() && measured > OVERSHADOWED * signal.power)
        return;
    found.width = std::max(found.width, 2 * reach / bins_per_cycle);
    signal.fine_width = found.width * bins_per_cycle;
    if (!urgent && d_past.rows().end - unframed.begin < 0.6 * rows_per_frame(signal)) {
        signal.unframed = unframed; // narrower than it looked: wait for more
        return;
    }
    const double bin_hz = d_pace.bin_hz, bandwidth = signal.fine_width * bin_hz;
    if (bandwidth < d_settings.min_bandwidth || (d_settings.max_bandwidth && bandwidth > d_settings.max_bandwidth))
        return;

    if (!signal.reported) {
        // The rows that were cut are its loudest; the threshold is for the signal as a whole.
        const double snr = signal.energy / signal.rows.size() / (mean(d_noise, bins) * signal.fine_width);
        if (snr < from_db(d_settings.threshold_db))
            return;
        signal.reported = true;
        signal.tag.signal_id = d_place.signals++;
    }
    if (chosen.begin == signal.rows.begin)
        signal.first_sample = first_sample + found.on.begin * samples_per_value;
    if (chosen.end == signal.rows.end)
        signal.last_sample = first_sample + found.on.end * samples_per_value;
    const double before = signal.frames_cut;
    add_frames(signal, band, found);
    const double weight = 1 - before / signal.frames_cut;
    const double frequency = (band.centre_bin - d_past.hop() + found.centre * bins_per_cycle) * bin_hz;
    signal.tag.frequency += weight * (d_settings.center_freq + frequency - signal.tag.frequency);
    signal.tag.bandwidth += weight * (bandwidth - signal.tag.bandwidth);
    signal.tag.frame_rate = OVERSAMPLING * bandwidth;
}

void framer::add_frames(track& signal, channel& band, const measurement& found)
{
    mix(band.values, -found.centre);
    const double step = 1 / (OVERSAMPLING * found.width), span = d_settings.frame_length * step;
    const resampler source(band.values, step);
    const series power = power_of(band.values);

    // One after another; a remainder gets a frame of its own if it fills half of one.
    const int count = std::clamp<int>(found.on.size() / span + 0.5, 1, signal.frame_credit);
    series energies;
    for (int i = 0; i < count; i++)
        energies.push_back(sum(power, range{ 0, int64_t(span) + 1 }.shifted(found.on.begin + i * span) & found.on));
    for (int i = 0; i < count; i++) {
        if (energies[i] < QUIET_FRAME * peak(energies))
            continue;
        frame& cut = d_frames.emplace_back(frame{ {}, samples(d_settings.frame_length) });
        cut.tag.length = std::clamp<int64_t>((found.on.size() - i * span) / step, 1, d_settings.frame_length);
        source.read(found.on.begin + i * span, cut.tag.length, cut.samples.data());
        const float scale = 1 / std::sqrt(mean(power_of(cut.samples), { 0, cut.tag.length }) + 1e-36);
        for (gr_complex& value : cut.samples)
            value *= scale;
        signal.frame_credit--;
        signal.frames_cut += double(cut.tag.length) / d_settings.frame_length;
    }
}

void framer::describe(track& signal) const
{
    // An edge measured from samples is exact; one that lies outside the rows that were cut is good to a row.
    const double hop = d_past.hop(), rate = d_settings.sample_rate;
    const auto edge = [&](double exact, double coarse) {
        return exact >= 0 && std::abs(exact - coarse) < 4 * hop ? exact : coarse;
    };
    const double first = edge(signal.first_sample, signal.rows.begin <= 1 ? 0 : (signal.rows.begin - 0.5) * hop);
    const double last =
        edge(signal.last_sample, std::min<double>((signal.rows.end - 0.5) * hop, d_past.sample_count()));
    frame_tag& tag = signal.tag;
    tag.start = d_place.start + first / rate;
    tag.duration = std::max(1.0, last - first) / rate;
    tag.power_db = to_db(signal.energy / d_past.bins() * hop / (tag.duration * rate));
    tag.snr_db = tag.power_db - to_db(mean(d_noise, signal.band.bins()) * tag.bandwidth / rate);
    const bool around_dc =
        std::abs(tag.frequency - d_settings.center_freq) < std::max(tag.bandwidth / 4, NEAR_DC * rate) &&
        tag.bandwidth < WIDEST_DC_HUMP * rate;
    tag.background = tag.bandwidth > WIDE * rate || tag.snr_db < FAINT_DB || (around_dc && signal.rows.begin <= 1);
}

} // namespace gr::amr
