#include "continuity.h"

namespace gr::amr {
namespace {

constexpr double PAUSE_SYMBOLS = 500; // of silence within one signal, in units of 1 / bandwidth
constexpr double LONGEST_PAUSE_S = 2, SPEECH_PAUSE_S = 1, SYLLABLE_S = 0.06;
constexpr double LIKE_POWER = 4, LIKE_WIDTH = 2.5; // as ratios
constexpr double LULL_POWER = 40, FADED_POWER = 150;
constexpr double SPARSE = 0.3;        // the share of its time that a signal is on
constexpr double STRANGER_POWER = 10; // as a ratio; what is weaker may be a skirt

} // namespace

double patience(const track& signal, const pace& pace)
{
    double seconds = std::min(PAUSE_SYMBOLS / (signal.width() * pace.bin_hz), LONGEST_PAUSE_S);
    seconds = std::max(seconds, std::min(signal.rows.size() / pace.rows_per_second, SPEECH_PAUSE_S));
    if (signal.is_as_narrow_as_speech(pace) && signal.rows.size() > SYLLABLE_S * pace.rows_per_second)
        seconds = std::max(seconds, SPEECH_PAUSE_S);
    return std::max(seconds * pace.rows_per_second, 3.0);
}

bool are_strangers(const track& a, const track& b, const pace& pace)
{
    const auto is_sparse = [&](const track& signal) {
        return signal.rows_on < SPARSE * signal.rows.size() && !signal.is_as_narrow_as_speech(pace);
    };
    const range own = a.band.bins(), other = b.band.bins();
    return (is_sparse(a) || is_sparse(b)) && disparity(a.power, b.power) < STRANGER_POWER &&
           (own & other).size() < (own | other).size() / LIKE_WIDTH && !(std::abs(a.band.line - b.band.line) < 0.5);
}

double likeness(const track& signal, const track& sighting, const pace& pace)
{
    const range a = signal.band.bins(), b = sighting.band.bins();
    const int64_t pause = signal.rows.gap(sighting.rows);
    if (a.gap(b) > 0 || pause > std::max(patience(signal, pace), patience(sighting, pace)) ||
        are_strangers(signal, sighting, pace))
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
         (std::abs(pause) <= 2 && std::abs(signal.band.centre - pace.bins / 2) < 0.5 && widths < LIKE_WIDTH)))
        return 1;
    const track& wider = signal.band.width() > sighting.band.width() ? signal : sighting;
    if ((wider.is_plateau() || wider.rows.size() <= 4) && widths > PLATEAU_PART)
        return 0;
    // A product that outgrows its level is a signal of its own.
    if (!(same_band || nested || moved || is_part) || (signal.is_product && powers > 10))
        return 0;
    return (overlap + 1) / (a | b).size() / std::sqrt(powers);
}

} // namespace gr::amr
