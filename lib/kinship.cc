#include "kinship.h"

namespace gr::amr {
namespace {

constexpr int TESTED_SAMPLES = 8192;
constexpr int TESTED_ROWS = 1024;
constexpr int PIECES = 16;       // that a covariance's error is judged from
constexpr double CERTAIN = 4.5;  // standard errors
constexpr double LINE_WIDTH = 4.5; // bins
constexpr double WIDEST_SHIFT = 40; // tone widths

bool same_times(range a, range b)
{
    const int64_t slack = 2 + std::min(a.size(), b.size()) / 25;
    return std::abs(a.begin - b.begin) <= slack && std::abs(a.end - b.end) <= slack;
}

} // namespace

range kinship::usable(range rows) const
{
    // The first and last rows hold the edges of a burst, which all its parts and its neighbours' may share.
    return (rows.size() > 5 ? rows.widened(-1) : rows) & d_past.rows() & range{ rows.end - TESTED_ROWS, rows.end };
}

kinship::coupling kinship::couple(range rows, range a, range b) const
{
    const int size = d_past.channel_size(a.size() > b.size() ? a : b);
    rows = usable(rows);
    rows.end = std::min(rows.end, rows.begin + std::max(32, 2 * TESTED_SAMPLES / size));
    if (rows.size() < 2 || (rows.size() - 1) * size / 2 < 4 * PIECES)
        return {};
    const series first = power_of(d_past.extract(rows, a, size).values);
    const series second = power_of(d_past.extract(rows, b, size).values);
    const double first_mean = mean(first), second_mean = mean(second);
    const double first_signal = first_mean - sum(d_noise, a) / d_past.bins();
    const double second_signal = second_mean - sum(d_noise, b) / d_past.bins();
    if (first_signal < first_mean / 10 || second_signal < second_mean / 10)
        return {};

    double total = 0, squares = 0;
    const size_t length = first.size() / PIECES;
    for (size_t piece = 0; piece < PIECES; piece++) {
        double covariance = 0;
        for (size_t i = piece * length; i < (piece + 1) * length; i++)
            covariance += (first[i] - first_mean) * (second[i] - second_mean);
        covariance /= length * first_signal * second_signal;
        total += covariance, squares += covariance * covariance;
    }
    const double strength = total / PIECES;
    const double error = std::sqrt(std::max(squares / PIECES - strength * strength, 1e-12) / (PIECES - 1));
    return { strength, std::abs(strength) / error };
}

bool kinship::are_parts(const track& a, const track& b) const
{
    const range shared = a.rows & b.rows;
    const double gap = bins_of(a).gap(bins_of(b)), width = std::max(a.band.width(), b.band.width());
    if (shared.size() < std::min(a.rows.size(), b.rows.size()) / 2 || gap > WIDEST_SHIFT * width)
        return false;
    // Keep a bin between them: a window smears each into the next.
    const bool a_is_lower = a.band.centre < b.band.centre;
    const int64_t border = std::lround(a_is_lower ? (a.band.high + b.band.low) / 2 : (b.band.high + a.band.low) / 2);
    const range below{ 0, border }, above{ border + 1, d_past.bins() };
    const range a_bins = bins_of(a) & (a_is_lower ? below : above), b_bins = bins_of(b) & (a_is_lower ? above : below);
    if (a_bins.empty() || b_bins.empty())
        return true;
    const coupling found = couple(shared, a_bins, b_bins);
    if (found.certainty < CERTAIN)
        return false;
    if (gap <= 1.5 * width)
        return found.strength < -0.2 || found.strength > 0.3;
    return found.strength < -0.55 && disparity(a.energy, b.energy) < 10;
}

bool kinship::have_constant_envelope(const std::vector<track*>& parts) const
{
    range rows = parts[0]->rows, bins;
    double total = 0, squares = 0;
    for (const track* part : parts) {
        bins = bins | bins_of(*part);
        total += part->energy, squares += part->energy * part->energy;
    }
    const int size = d_past.channel_size(bins);
    rows = usable(rows);
    rows.end = std::min(rows.end, rows.begin + std::max(8, 2 * TESTED_SAMPLES / size));
    if (rows.size() < 2)
        return false;
    series gains(d_past.bins()); // the noise between the parts would only blur the answer
    for (const track* part : parts)
        std::fill(gains.begin() + part->extent.begin, gains.begin() + part->extent.end, 1.f);
    const series power = power_of(d_past.extract(rows, bins, size, &gains).values);
    const double noise =
        std::inner_product(&gains[bins.begin], &gains[bins.begin] + bins.size(), &d_noise[bins.begin], 0.0) / d_past.bins();
    const double signal = mean(power) - noise;
    double fourth = 0;
    for (double value : power)
        fourth += value * value / power.size();
    const double kurtosis = (fourth - 4 * signal * noise - 2 * noise * noise) / (signal * signal);
    const double if_independent = 2 - squares / (total * total); // at least
    return signal > noise && if_independent > 1.2 && kurtosis < 1 + 0.4 * (if_independent - 1);
}

bool kinship::is_sideband(const track& weak, const track& main) const
{
    const range rows = weak.rows & main.rows & d_past.rows(), bins = bins_of(weak);
    const double distance = std::abs(weak.band.centre - main.band.centre);
    const bool from_carrier = main.band.has_carrier || main.band.width() < LINE_WIDTH;
    if (weak.power * (from_carrier ? 3 : 8) > main.power || rows.size() < 0.7 * weak.rows.size())
        return false;
    if (!from_carrier && distance > 12 * main.band.width())
        return false;
    const int64_t axis = std::lround(2 * main.band.centre);
    const range twin = range{ axis - bins.end + 1, axis - bins.begin + 1 }.widened(1) & d_past.all_bins();
    if (twin.size() < bins.size() / 2 + 1)
        return false;
    const auto excess = [&](range part) { return mean(d_past.envelope(rows, part)) - sum(d_noise, part); };
    const double own = excess(bins), other = excess(twin);
    if (other < own / 4 || other > own * 6)
        return false;
    const bool faint = own < 2.5 * sum(d_noise, bins), line = weak.band.width() < LINE_WIDTH;
    const bool on_skirt = weak.extent.gap(main.extent) <= 0 && weak.power * 100 < main.power;
    if (faint || on_skirt || (line && disparity(own, other) < 1.5 && (from_carrier || weak.power * 30 < main.power)))
        return true;
    const coupling found = couple(rows, bins, twin);
    return found.certainty > 3.5 && std::abs(found.strength) > 0.1;
}

bool kinship::follows(const track& weak, const track& main) const
{
    if (weak.power * 6 > main.power || (weak.rows & main.rows.widened(3)).size() < 0.9 * weak.rows.size())
        return false;
    // Being on for the whole stream so far is no coincidence.
    const bool has_edges = main.rows.begin > d_past.rows().begin + 2 && main.rows.end < d_past.rows().end - 4;
    if (has_edges && same_times(weak.rows, main.rows))
        return true;

    const range rows = weak.rows.widened(2) & d_past.rows() & range{ weak.rows.end - TESTED_ROWS, weak.rows.end + 2 };
    const series strong = d_past.envelope(rows, bins_of(main));
    const bool keyed = *std::min_element(strong.begin(), strong.end()) < peak(strong) / 4;
    // Switching a signal inside a row spreads its power with the square of the distance.
    const double distance = std::max(1.0, std::abs(weak.band.centre - main.band.centre) - weak.band.width() / 2);
    if (keyed && weak.power / weak.band.width() < 0.3 * peak(strong) / (distance * distance) &&
        (weak.rows.size() <= 4 || main.band.width() < 4 * LINE_WIDTH))
        return true;
    const coupling found = couple(weak.rows & main.rows, bins_of(weak), bins_of(main));
    return found.certainty > CERTAIN && found.strength > 0.15;
}

bool kinship::is_harmonic(const track& weak, const track& main) const
{
    if ((weak.rows & main.rows.widened(3)).size() < 0.9 * weak.rows.size())
        return false;
    // Limiting I and Q makes the orders -3, 5, -7 and so on, each at most 1 / order² as strong.
    struct product { int order; double strongest; };
    const double offset = main.band.centre - d_past.hop();
    for (const auto [order, strongest] :
         { product{ -1, 0.02 }, { -3, 0.14 }, { 5, 0.06 }, { -7, 0.03 }, { 9, 0.02 }, { -11, 0.012 }, { 13, 0.008 },
           { 3, 0.003 }, { -5, 0.003 }, { 2, 0.003 }, { -2, 0.003 } }) {
        const double miss = std::abs(std::remainder(weak.band.centre - d_past.hop() - order * offset, d_past.bins()));
        const double spread = std::abs(order) * main.band.width();
        if (weak.power < strongest * main.power && miss < 1 + spread / 2 && weak.band.width() < 1.5 * spread + 2 &&
            (weak.band.width() > main.band.width() / 2 || weak.power < main.power / 300) &&
            (miss < 1 + spread / 8 || weak.power < main.power / 100))
            return true;
    }
    return false;
}

} // namespace gr::amr
