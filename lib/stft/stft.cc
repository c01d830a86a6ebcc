#include <gnuradio/amr/stft.h>

#include "../denormals.h"
#include "frame_transform.h"
#include "pages.h"

#include <array>
#include <stdexcept>

namespace gr::amr {
namespace {

constexpr float LARGEST_SQUARE = 1e24f; // beyond this, sums of powers would overflow
constexpr int MOST_WILD = 8;            // samples in a hop
constexpr float WILD_SHARE = 0.99f;     // of the hop's energy, that they hold together
constexpr int PREFETCHED_FRAMES = 8;
constexpr int DC_BINS = 3; // that a Hann window spreads a constant over

gr_complex median_of(const samples& values)
{
    series real, imag;
    for (gr_complex value : values)
        real.push_back(value.real()), imag.push_back(value.imag());
    return { quantile(real, 0.5), quantile(imag, 0.5) };
}

bool needs_mending(const gr_complex* values, int count)
{
    const auto [total, peak] = kernels::energy_of(values, count);
    return !(peak < LARGEST_SQUARE) || !(2 * MOST_WILD * peak <= WILD_SHARE * total);
}

//! Zeroes broken and wild samples, and returns the share that was broken.
float mend(samples& hop)
{
    const auto is_broken = [](gr_complex value) { return !(std::norm(value) < LARGEST_SQUARE); };
    const float broken = std::count_if(hop.begin(), hop.end(), is_broken);
    std::replace_if(hop.begin(), hop.end(), is_broken, 0);
    series power(hop.size());
    std::transform(hop.begin(), hop.end(), power.begin(), [](gr_complex value) { return std::norm(value); });
    std::nth_element(power.begin(), power.begin() + MOST_WILD, power.end(), std::greater());
    const double usual = sum(power, { MOST_WILD, int64_t(power.size()) });
    if (usual < (1 - WILD_SHARE) * sum(power, whole(power)))
        std::replace_if(
            hop.begin(), hop.end(), [&](gr_complex value) { return std::norm(value) > usual; }, 0);
    return broken / hop.size();
}

} // namespace

struct stft::state {
    state(int bins, int capacity)
        : bins(bins), hop(bins / 2), capacity(capacity), dc_gain(0.5 * bins / std::sqrt(0.375 * bins)), transform(bins),
          ring(allocate_pages<packed>(size_t(bins + ROW_PADDING) * capacity)), dc_cells(capacity), broken(capacity)
    {
    }

    int slot(int64_t frame) const { return frame & (capacity - 1); }
    packed* cells(int64_t frame) const { return &ring[size_t(slot(frame)) * (bins + ROW_PADDING)]; }

    void add_frame(const gr_complex* first_half, const gr_complex* second_half, float broken_share)
    {
        transform.run(first_half, second_half);
        transform.pack(cells(frames));
        for (int i = 0; i < DC_BINS; i++)
            cells(frames)[hop - 1 + i] = 0, dc_cells[slot(frames)][i] = transform[hop - 1 + i];
        broken[slot(frames++)] = broken_share;
    }

    void add_pending(const gr_complex* first_half)
    {
        const float broken_share = needs_mending(pending.data(), hop) ? mend(pending) : 0;
        add_frame(first_half, pending.data(), broken_share);
        older.swap(pending);
        pending.clear();
    }

    void check(int64_t first, int64_t end, int count) const
    {
        if (first < std::max<int64_t>(0, frames - capacity) || end > frames || count < 0 || count > bins)
            throw std::out_of_range("the STFT does not hold those cells");
    }

    //! Calls run(cells, count, place) for each stored run of the bins, then dc(value, place) for those around DC.
    template <class Run, class Dc>
    void visit(int64_t frame, int lowest, int count, Run run, Dc dc) const
    {
        const int first = (lowest + hop) & (bins - 1), before_end = std::min(count, bins - first);
        __builtin_prefetch(cells(frame + PREFETCHED_FRAMES) + first); // a narrow band's cells lie far apart
        __builtin_prefetch(cells(frame + PREFETCHED_FRAMES) + first + before_end);
        run(cells(frame) + first, before_end, 0);
        if (before_end < count)
            run(cells(frame), count - before_end, before_end);
        for (int i = 0; i < DC_BINS; i++) {
            if (const int place = (i - 1 - lowest) & (bins - 1); place < count)
                dc(dc_cells[slot(frame)][i] - offset * (i == 1 ? dc_gain : -0.5f * dc_gain), place);
        }
    }

    const int bins, hop, capacity;
    const float dc_gain; // the DC bin of a constant 1; its neighbours read minus half of it
    frame_transform transform;
    pages<packed> ring; // with DC in the middle of each frame
    // The bins around DC are zero in the ring and exact here, since taking a large offset away leaves the rounding.
    std::vector<std::array<gr_complex, DC_BINS>> dc_cells;
    series broken;          // the share in each frame's second half
    samples older, pending; // the last whole hop, and what has come of the next
    int64_t frames = 0, sample_count = 0;
    gr_complex offset = 0;
};

stft::stft(int bins, int capacity)
{
    if (bins < 64 || bins != power_of_two_from(bins) || capacity != power_of_two_from(capacity))
        throw std::invalid_argument("an STFT's bins, from 64, and its capacity are powers of two");
    d = std::make_unique<state>(bins, capacity);
    reset();
}

stft::~stft() = default;

int stft::bins() const { return d->bins; }
int64_t stft::first_frame() const { return std::max<int64_t>(0, d->frames - d->capacity); }
int64_t stft::end_frame() const { return d->frames; }
int64_t stft::sample_count() const { return d->sample_count; }
gr_complex stft::offset() const { return d->offset; }

void stft::reset()
{
    d->older.assign(d->hop, 0);
    d->pending.clear();
    d->frames = d->sample_count = 0;
    d->offset = 0;
}

void stft::claim_memory() { std::fill_n(d->ring.get(), size_t(d->bins + ROW_PADDING) * d->capacity, 0); }

size_t stft::push(const gr_complex* values, size_t count, int64_t end_frame)
{
    [[maybe_unused]] const denormal_guard guard;
    const size_t hop = d->hop;
    const gr_complex* older = d->older.data();
    size_t taken = 0;
    while (taken < count && d->frames < end_frame) {
        const gr_complex* next = values + taken;
        const size_t size = std::min(count - taken, hop - d->pending.size());
        taken += size;
        if (size == hop && !needs_mending(next, hop)) { // the usual case needs no copy
            d->add_frame(older, next, 0);
            older = next;
            continue;
        }
        d->pending.insert(d->pending.end(), next, next + size);
        if (d->pending.size() == hop)
            d->add_pending(older), older = d->older.data();
    }
    if (older != d->older.data())
        std::copy_n(older, hop, d->older.begin());
    d->sample_count += taken;
    return taken;
}

void stft::finish()
{
    for (int half = 0; half < 2; half++) {
        d->pending.resize(d->hop);
        d->add_pending(d->older.data());
    }
}

void stft::update_offset(int64_t first)
{
    d->check(first, d->frames, 0);
    samples values;
    for (int64_t frame = first; frame < d->frames; frame++)
        values.push_back(d->dc_cells[d->slot(frame)][1]);
    if (values.empty())
        return;
    // Medians, so that a burst near DC does not count; but a carrier at DC that is ever off is no offset.
    gr_complex median = median_of(values);
    const auto weakest = values.begin() + values.size() / 10 + 1;
    std::nth_element(values.begin(), weakest - 1, values.end(),
                     [](auto a, auto b) { return std::norm(a) < std::norm(b); });
    if (const gr_complex resting = median_of({ values.begin(), weakest });
        resting != 0.f && std::norm(resting) < std::norm(median) / 6)
        median = resting, values.erase(weakest, values.end());
    series scatter;
    for (gr_complex value : values)
        scatter.push_back(std::norm(value - median));
    // An estimate within its own error would add a line where there was none.
    d->offset = std::norm(median) * values.size() > 30 * quantile(scatter, 0.5) ? median / d->dc_gain : 0;
}

double stft::broken_share(int64_t first, int64_t end) const
{
    d->check(first, end, 0);
    double total = 0;
    for (int64_t frame = first; frame < end; frame++)
        total += d->broken[d->slot(frame)];
    return total / std::max<int64_t>(1, end - first);
}

void stft::read(int64_t frame, int lowest, int count, gr_complex* out) const
{
    d->check(frame, frame + 1, count);
    d->visit(
        frame, lowest, count, [&](const packed* cells, int size, int at) { kernels::unpack(cells, size, out + at); },
        [&](gr_complex value, int at) { out[at] = value; });
}

void stft::power(int64_t first, int64_t end, int lowest, int columns, int pool, float* out, float* totals) const
{
    [[maybe_unused]] const denormal_guard guard;
    const int count = columns * pool;
    d->check(first, end, pool >= 2 && pool == power_of_two_from(pool) ? count : -1);
    series scratch(2 * count);
    for (int64_t frame = first; frame < end; frame++, out += columns) {
        float* level = scratch.data();
        d->visit(
            frame, lowest, count,
            [&](const packed* cells, int size, int at) { kernels::add_power(cells, size, level + at, totals + at); },
            [&](gr_complex value, int at) { totals[at] += level[at] = std::norm(value); });
        for (int size = count; size > columns; level += size, size /= 2)
            kernels::halve(level, size, size == 2 * columns ? out : level + size);
    }
}

} // namespace gr::amr
