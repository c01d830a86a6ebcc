#include "joiner.h"

#include "continuity.h"
#include "parts.h"
#include "products.h"
#include "skirts.h"

#include <utility>

namespace gr::amr {
namespace {

constexpr int MOST_ROUNDS = 4;
constexpr int CLICK_ROWS = 16;
constexpr int SETTLED_ROWS = 1024; // after these, two signals are taken to be unrelated
constexpr size_t MOST_LINES = 24;
constexpr size_t MOST_SOURCES = 8; // only the strongest signals are suspected of making far products

bool gone(const track* signal) { return signal->rows.empty(); }
bool is_settled(const track& signal) { return signal.watched > SETTLED_ROWS; }

//! Only a signal that has not been reported can still turn out to be part of another.
bool in_question(const track& a, const track& b)
{
    return !gone(&a) && !gone(&b) && !(a.reported && b.reported) && !(is_settled(a) && is_settled(b));
}

} // namespace

joiner::joiner(const spectrogram& past, const series& floor, const series& noise, const pace& pace)
    : d_past(past), d_floor(floor), d_view{ past, noise }, d_pace(pace)
{
}

bool joiner::lies_under(const track& weak, const track& main) const
{
    const range bins = weak.band.bins() & d_past.all_bins();
    const range above = main.is_plateau() ? main.extent : main.band.bins();
    // A tone at the edge of a burst's band may show again by itself.
    const bool straddles = (bins & above).size() * 4 > bins.size() && d_view.shares_an_edge(weak, main);
    if (!(above.holds(weak.band.centre) || straddles) ||
        (weak.rows & main.rows.widened(2)).size() < 0.8 * weak.rows.size())
        return false;
    if (main.is_plateau()) // fading ripples a plateau, but what stands far above it is another signal
        return weak.power < (main.ripple - 1) * sum(d_floor, bins) ||
               weak.band.width() > main.band.width() / PLATEAU_PART;
    return weak.energy < main.energy;
}

void joiner::join(std::list<track>& tracks, int64_t end_row, bool all)
{
    const auto is_seen = [&](const track& signal) { return signal.seen_by > d_joined_row; };
    const auto is_due = [&](const track& signal) {
        return all || signal.has_stopped(end_row, d_pace) ||
               (!signal.reported && end_row - signal.rows.end > patience(signal, d_pace));
    };
    std::vector<track*> active;
    for (track& signal : tracks) {
        // The click with which a signal stops can fall just inside the next window.
        if (is_seen(signal) || !signal.reported || signal.rows.end + CLICK_REACH >= d_joined_row)
            active.push_back(&signal);
    }
    std::stable_sort(active.begin(), active.end(), [](track* a, track* b) { return a->energy > b->energy; });
    std::deque<track*> unsettled; // of those weaker than `main`; a settled signal is compared with no others
    std::copy_if(active.begin(), active.end(), std::back_inserter(unsettled),
                 [](track* signal) { return !is_settled(*signal); });
    for (size_t rank = 0; rank < active.size(); rank++) {
        track& main = *active[rank];
        if (!unsettled.empty() && unsettled.front() == &main)
            unsettled.pop_front();
        if (gone(&main) || main.is_product)
            continue;
        // Each part that joins brings others within reach.
        double energy = 0;
        for (int round = 0; round < MOST_ROUNDS && main.energy > 1.02 * energy; round++) {
            energy = main.energy;
            const auto distance = [&](const track* other) { return std::abs(other->band.centre - main.band.centre); };
            const double longest_pause = patience(main, d_pace);
            const bool main_is_due = is_due(main);
            const auto is_suspect = [&](track* other) {
                return (rank < MOST_SOURCES || distance(other) < 50 * main.band.width()) && !other->is_product &&
                       other->rows.gap(main.rows) <= longest_pause && in_question(main, *other) &&
                       (is_seen(*other) || is_seen(main)) && (main_is_due || is_due(*other)) &&
                       !are_strangers(main, *other, d_pace);
            };
            std::vector<track*> others;
            if (is_settled(main))
                std::copy_if(unsettled.begin(), unsettled.end(), std::back_inserter(others), is_suspect);
            else
                std::copy_if(active.begin() + rank + 1, active.end(), std::back_inserter(others), is_suspect);
            std::stable_sort(others.begin(), others.end(),
                             [&](track* a, track* b) { return distance(a) < distance(b); });
            join_parts(main, others);
            join_lines(main, others);
            if (main.energy <= 1.02 * energy || round + 1 == MOST_ROUNDS)
                join_products(main, others);
        }
    }
    tracks.remove_if([](const track& signal) { return gone(&signal); });
    if (all)
        d_joined_row = end_row;
}

void joiner::merge(track& main, track& part)
{
    if (part.reported) // the identity that is already known lives on
        std::swap(main, part);
    main.absorb(part);
    part.rows = {};
}

void joiner::join_parts(track& main, const std::vector<track*>& others)
{
    int refusals[2] = {}; // below and above; parts are next to each other
    for (track* other : others) {
        if (!in_question(main, *other))
            continue;
        int& refused = refusals[other->band.centre > main.band.centre];
        if (likeness(main, *other, d_pace) > 0 || lies_under(*other, main)) {
            merge(main, *other);
        } else if (refused < 2 && !main.is_plateau() && other->energy * PART_POWER > main.energy &&
                   !is_harmonic(d_view, *other, main)) {
            if (are_parts(d_view, main, *other))
                merge(main, *other);
            else
                refused++;
        }
    }
}

void joiner::join_lines(track& main, const std::vector<track*>& others)
{
    const auto is_line = [](const track& signal) {
        return signal.band.has_carrier || signal.band.width() < LINE_WIDTH;
    };
    if (!is_line(main))
        return;
    std::vector<track*> lines{ &main };
    size_t accepted = 1;
    for (track* other : others) {
        if (lines.size() > MOST_LINES)
            break;
        if (!in_question(main, *other) || other->reported || other->energy * PART_POWER < main.energy ||
            (other->rows & main.rows).size() < 0.8 * (other->rows | main.rows).size())
            continue;
        // Signals with spectra of their own are paired by their envelopes; only lines need the whole set.
        if (!is_line(*other))
            break;
        lines.push_back(other);
        if (have_constant_envelope(d_view, lines))
            accepted = lines.size();
        else if (accepted > 1)
            break;
    }
    for (size_t i = 1; i < accepted; i++)
        merge(main, *lines[i]);
}

void joiner::join_products(track& main, const std::vector<track*>& others)
{
    // Judge all sidebands before joining any, since each one moves the band's centre.
    std::vector<track*> sidebands;
    for (track* other : others) {
        if (!in_question(main, *other) || other->reported || main.fills(d_past.all_bins()))
            continue;
        const bool harmonic = is_harmonic(d_view, *other, main);
        const bool sideband = (!harmonic || other->power * 50 > main.power) && is_sideband(d_view, *other, main);
        // A click is symmetrical too, but must not widen the band.
        if (lies_under(*other, main) || (!harmonic && is_outburst(d_view, *other, main)) ||
            (sideband && other->rows.size() > std::min<int64_t>(main.rows.size() / 4, CLICK_ROWS)))
            sidebands.push_back(other);
        else
            other->is_product = harmonic || sideband || is_click(*other, main) || is_skirt(d_view, *other, main) ||
                                follows(d_view, *other, main);
    }
    for (track* sideband : sidebands)
        merge(main, *sideband);
}

} // namespace gr::amr
