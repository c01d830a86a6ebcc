#include "tracker.h"

#include "parts.h"
#include "products.h"
#include "skirts.h"

#include <utility>

namespace gr::amr {
namespace {

constexpr double PAUSE_SYMBOLS = 500; // of silence within one signal, in units of 1 / bandwidth
constexpr double LONGEST_PAUSE_S = 2, SPEECH_PAUSE_S = 1, SYLLABLE_S = 0.06;
constexpr double LIKE_POWER = 4, LIKE_WIDTH = 2.5; // as ratios
constexpr double LULL_POWER = 40, FADED_POWER = 150;
constexpr double PLATEAU_PART = 4;    // how many times narrower than a plateau its own parts can be
constexpr double SPARSE = 0.3;        // the share of its time that a signal is on
constexpr double STRANGER_POWER = 10; // as a ratio; what is weaker may be a skirt
constexpr int MOST_ROUNDS = 4;
constexpr int CLICK_ROWS = 16;
constexpr double PART_POWER = 30;  // weaker than this, a patch is a sideband at most
constexpr int SETTLED_ROWS = 1024; // after these, two signals are taken to be unrelated
constexpr int PRODUCT_ROWS = 8192;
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

tracker::tracker(const spectrogram& past, const series& floor, const series& noise, const pace& pace)
    : d_past(past), d_floor(floor), d_view{ past, noise }, d_pace(pace)
{
}

double tracker::patience(const track& signal) const
{
    double seconds = std::min(PAUSE_SYMBOLS / (signal.width() * d_pace.bin_hz), LONGEST_PAUSE_S);
    seconds = std::max(seconds, std::min(signal.rows.size() / d_pace.rows_per_second, SPEECH_PAUSE_S));
    if (signal.is_as_narrow_as_speech(d_pace) && signal.rows.size() > SYLLABLE_S * d_pace.rows_per_second)
        seconds = std::max(seconds, SPEECH_PAUSE_S);
    return std::max(seconds * d_pace.rows_per_second, 3.0);
}

//! Whether one is a sparse train of bursts and the other a burst of its own. Joined, they would span a wider band and
//! a longer time, and so take in ever more of a busy band.
bool tracker::are_strangers(const track& a, const track& b) const
{
    const auto is_sparse = [&](const track& signal) {
        return signal.rows_on < SPARSE * signal.rows.size() && !signal.is_as_narrow_as_speech(d_pace);
    };
    const range own = a.band.bins(), other = b.band.bins();
    return (is_sparse(a) || is_sparse(b)) && disparity(a.power, b.power) < STRANGER_POWER &&
           (own & other).size() < (own | other).size() / LIKE_WIDTH && !(std::abs(a.band.line - b.band.line) < 0.5);
}

//! How well a sighting continues a signal, or 0 if it does not.
double tracker::likeness(const track& signal, const track& sighting) const
{
    const range a = signal.band.bins(), b = sighting.band.bins();
    const int64_t pause = signal.rows.gap(sighting.rows);
    if (a.gap(b) > 0 || pause > std::max(patience(signal), patience(sighting)) || are_strangers(signal, sighting))
        return 0;
    const double overlap = (a & b).size(), powers = disparity(signal.power, sighting.power);
    const double widths = disparity(signal.band.width(), sighting.band.width());
    const bool same_band = widths < LIKE_WIDTH && powers < FADED_POWER && overlap > 0.6 * std::min(a.size(), b.size());
    // A sweep or a drifting carrier goes on from where it was.
    const bool moved = std::abs(pause) <= 2 && sighting.rows.begin > signal.rows.begin && powers < 1.6;
    // Speech and its pauses come narrower and weaker than the whole; but a steady line that a burst hid is a spur.
    const bool is_lull = sighting.power < signal.power && powers < LULL_POWER && sighting.band.width() > LINE_WIDTH;
    const bool nested =
        overlap > (pause >= 0 ? 0.3 : 0.6) * std::min(a.size(), b.size()) && (powers < LIKE_POWER || is_lull);
    // A signal that was joined from parts shows as those parts again in the next window.
    const bool is_part =
        std::abs(pause) <= 1 && a.holds(sighting.band.centre) && sighting.power < signal.power && powers < PART_POWER;
    // Each pulse of slow keying has skirts of its own width, and a settling DC offset falls through every level.
    const bool on_one_line = std::abs(signal.band.line - sighting.band.line) < 0.5;
    if (on_one_line && !signal.is_product &&
        (powers < LIKE_POWER ||
         (std::abs(pause) <= 2 && std::abs(signal.band.centre - d_past.hop()) < 0.5 && widths < LIKE_WIDTH)))
        return 1;
    const track& wider = signal.band.width() > sighting.band.width() ? signal : sighting;
    if ((wider.is_plateau() || wider.rows.size() <= 4) && widths > PLATEAU_PART)
        return 0;
    // A product that outgrows its level is a signal of its own.
    if (!(same_band || nested || moved || is_part) || (signal.is_product && powers > 10))
        return 0;
    return (overlap + 1) / (a | b).size() / std::sqrt(powers);
}

bool tracker::lies_under(const track& weak, const track& main) const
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

void tracker::update(const std::vector<box>& boxes, range window, bool stream_ended)
{
    const int64_t end_row = window.end, rows = std::max<int64_t>(window.size(), d_pace.window);
    std::vector<track> sightings(boxes.begin(), boxes.end());
    std::stable_sort(sightings.begin(), sightings.end(),
                     [](const track& a, const track& b) { return a.energy > b.energy; });

    std::vector<std::pair<range, track*>> bands; // side by side, since each sighting is held against them all
    for (track& signal : d_tracks)
        bands.emplace_back(signal.band.bins(), &signal);
    for (track& sighting : sightings) {
        sighting.watched = rows, sighting.seen_by = end_row;
        const range bins = sighting.band.bins();
        std::pair<range, track*>* best = nullptr;
        double best_likeness = 0;
        for (auto& band : bands) {
            if (band.first.gap(bins) > 0)
                continue;
            if (const double found = likeness(*band.second, sighting); found > best_likeness)
                best = &band, best_likeness = found;
        }
        if (!best) {
            bands.emplace_back(bins, &d_tracks.emplace_back(std::move(sighting)));
            continue;
        }
        track& signal = *best->second;
        if (std::exchange(signal.seen_by, end_row) != end_row)
            signal.renew(rows);
        signal.absorb(sighting);
        if (signal.is_product && signal.watched > PRODUCT_ROWS) // its source may have gone: judge it afresh
            signal = std::move(sighting);
        best->first = signal.band.bins();
    }
    // Each comparison may err, and a short one more often: between full windows, make only those that cannot wait.
    join(end_row, stream_ended || pace::ends_full_window(end_row));
}

void tracker::join(int64_t end_row, bool all)
{
    const auto is_seen = [&](const track& signal) { return signal.seen_by > d_joined_row; };
    const auto is_due = [&](const track& signal) {
        return all || signal.has_stopped(end_row, d_pace) ||
               (!signal.reported && end_row - signal.rows.end > patience(signal));
    };
    std::vector<track*> active;
    for (track& signal : d_tracks) {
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
            const double longest_pause = patience(main);
            const bool main_is_due = is_due(main);
            const auto is_suspect = [&](track* other) {
                return (rank < MOST_SOURCES || distance(other) < 50 * main.band.width()) && !other->is_product &&
                       other->rows.gap(main.rows) <= longest_pause && in_question(main, *other) &&
                       (is_seen(*other) || is_seen(main)) && (main_is_due || is_due(*other)) &&
                       !are_strangers(main, *other);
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
    d_tracks.remove_if([](const track& signal) { return gone(&signal); });
    if (all)
        d_joined_row = end_row;
}

void tracker::merge(track& main, track& part)
{
    if (part.reported) // the identity that is already known lives on
        std::swap(main, part);
    main.absorb(part);
    part.rows = {};
}

void tracker::join_parts(track& main, const std::vector<track*>& others)
{
    int refusals[2] = {}; // below and above; parts are next to each other
    for (track* other : others) {
        if (!in_question(main, *other))
            continue;
        int& refused = refusals[other->band.centre > main.band.centre];
        if (likeness(main, *other) > 0 || lies_under(*other, main)) {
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

void tracker::join_lines(track& main, const std::vector<track*>& others)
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

void tracker::join_products(track& main, const std::vector<track*>& others)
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
