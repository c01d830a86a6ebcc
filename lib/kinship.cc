#include "kinship.h"

#include "sidebands.h"

namespace gr::amr {
namespace {

constexpr int TESTED_SAMPLES = 8192;
constexpr int TESTED_ROWS = 1024;
constexpr int SHORT_BURST_ROWS = 64;
constexpr int PIECES = 16;      // that a covariance's error is judged from
constexpr double CERTAIN = 4.5; // standard errors
constexpr double SYLLABIC_SWING = 2.7;
constexpr double WIDEST_SLOW_SWEEP = 64; // bins
constexpr double WIDEST_SHIFT = 40;      // tone widths

//! E|x|⁴ ÷ (E|x|²)² of a signal, from its power with `noise` added.
double kurtosis(const series& power, double noise)
{
    const double signal = mean(power) - noise;
    const double fourth = std::transform_reduce(power.begin(), power.end(), 0.0, std::plus(),
                                                [](double value) { return value * value; }) /
                          power.size();
    return (fourth - 4 * signal * noise - 2 * noise * noise) / (signal * signal);
}

} // namespace

int kinship::shared_edges(const track& a, const track& b) const
{
    const int64_t shorter = std::min(a.rows.size(), b.rows.size()), slack = 2 + shorter / 100;
    if (std::abs(a.rows.begin - b.rows.begin) > slack || std::abs(a.rows.end - b.rows.end) > slack)
        return 0;
    // Being on since the stream began, or until now, is no coincidence.
    const range inner = d_past.rows().widened(-3 - std::min<int64_t>(shorter / 12, 20));
    return (a.rows.begin > inner.begin) + (a.rows.end < inner.end - 2);
}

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
    const double spreads = (kurtosis(first, 0) - 1) * (kurtosis(second, 0) - 1);
    return { strength,
             strength * first_signal * second_signal / (first_mean * second_mean * std::sqrt(spreads + 1e-12)), error,
             std::min(kurtosis(first, first_mean - first_signal), kurtosis(second, second_mean - second_signal)) };
}

bool kinship::are_parts(const track& a, const track& b) const
{
    const range shared = a.rows & b.rows;
    const double gap = bins_of(a).gap(bins_of(b)), width = std::max(a.band.width(), b.band.width());
    const bool at_once = shared.size() >= std::min(a.rows.size(), b.rows.size()) / 2, touching = gap <= width / 2;
    // A slow sweep or a slow shift: one stops as the other starts, at the same strength.
    if (std::abs(a.rows.gap(b.rows)) <= 2 && !at_once && gap < 3 * width && width < WIDEST_SLOW_SWEEP &&
        disparity(a.power, b.power) < 1.5)
        return true;
    if (gap > WIDEST_SHIFT * width || !(at_once || touching))
        return false;
    if (std::min(a.rows.size(), b.rows.size()) <= 4 && disparity(a.band.width(), b.band.width()) > 4)
        return false; // a click
    // Keep a bin between them: a window smears each into the next.
    const bool a_is_lower = a.band.centre < b.band.centre;
    const int64_t border = std::lround(a_is_lower ? (a.band.high + b.band.low) / 2 : (b.band.high + a.band.low) / 2);
    const range below{ 0, border }, above{ border + 1, d_past.bins() };
    const range a_bins = bins_of(a) & (a_is_lower ? below : above), b_bins = bins_of(b) & (a_is_lower ? above : below);
    if (a_bins.empty() || b_bins.empty())
        return at_once && disparity(a.band.width(), b.band.width()) < 8;
    const coupling found = couple(at_once ? shared : a.rows | b.rows, a_bins, b_bins);
    if (touching && found.swing > SYLLABIC_SWING && (at_once || found.swing > 1.5 * SYLLABIC_SWING) &&
        !(a.band.has_carrier && b.band.has_carrier))
        return true;
    if (!at_once)
        return false;
    // Two transmitters that send the same data have envelopes that ripple alike too, but they keep farther apart.
    const bool related = found.is_certain(CERTAIN) && std::abs(found.correlation) > 0.3 && gap < 0.6 * width;
    if (gap <= 2 * width && shared_edges(a, b)) { // one burst, unless shown to be two
        const bool independent = !related && std::abs(found.strength) < 0.1 && found.error < 0.05;
        if (!independent || gap < width / 5 || std::min(a.band.width(), b.band.width()) < LINE_WIDTH ||
            a.band.has_carrier || b.band.has_carrier)
            return true;
    }
    if (!found.is_certain(CERTAIN))
        return false;
    if (gap <= 1.5 * width)
        return found.strength < -0.15 || found.strength > 0.25 || related;
    return std::min(found.strength, found.correlation) < -0.5 && disparity(a.energy, b.energy) < 10;
}

bool kinship::have_constant_envelope(const std::vector<track*>& parts) const
{
    if (parts.size() < 3)
        return false;
    const double spacing = std::abs(parts[1]->band.centre - parts[0]->band.centre);
    range rows = parts[0]->rows, bins;
    for (const track* part : parts) {
        if (std::abs(std::remainder(part->band.centre - parts[0]->band.centre, spacing)) > 1)
            return false;
    }
    for (const track* part : parts)
        bins = bins | bins_of(*part), rows = rows & part->rows;
    const int size = d_past.channel_size(bins);
    rows = usable(rows);
    rows.end = std::min(rows.end, rows.begin + std::max(32, 2 * TESTED_SAMPLES / size));
    if (rows.size() < 2)
        return false;
    series gains(d_past.bins()); // the noise between the parts would only blur the answer
    double total = 0, squares = 0;
    for (const track* part : parts) {
        const range own = bins_of(*part).widened(1) & bins;
        std::fill(gains.begin() + own.begin, gains.begin() + own.end, 1.f);
        const double level = std::max(0.0, mean(d_past.envelope(rows, own)) - sum(d_noise, own));
        total += level, squares += level * level;
    }
    const series power = power_of(d_past.extract(rows, bins, size, &gains).values);
    const double noise =
        std::inner_product(&gains[bins.begin], &gains[bins.begin] + bins.size(), &d_noise[bins.begin], 0.0) /
        d_past.bins();
    const double if_independent = 2 - squares / (total * total); // at least
    return mean(power) > 2 * noise && if_independent > 1.2 && kurtosis(power, noise) < 1 + 0.4 * (if_independent - 1);
}

bool kinship::is_sideband(const track& weak, const track& main) const
{
    const range rows = weak.rows & main.rows & d_past.rows();
    if (!main.band.has_carrier || weak.power > main.power || rows.size() < 0.7 * weak.rows.size())
        return false;
    const int64_t distance = std::lround(std::abs(weak.band.centre - main.band.centre));
    const range distances = range{ distance, distance + 1 }.widened(weak.band.width() / 2);
    // A short burst leaves too few rows to prove a tone's phase, but chance seldom mirrors a line so exactly.
    if (weak.band.width() < LINE_WIDTH && weak.power * 3 < main.power && rows.size() < SHORT_BURST_ROWS &&
        has_twin(weak, main, 2))
        return true;
    return has_twin(weak, main, 6) && sidebands(d_past, rows, main.band.centre, distances.end).lie_at(distances);
}

bool kinship::is_outburst(const track& weak, const track& main) const
{
    const range own = bins_of(main), bins = bins_of(weak);
    if (weak.energy * 4 > main.energy || (weak.rows & main.rows.widened(2)).size() < 0.9 * weak.rows.size() ||
        own.gap(bins) > 1.5 * own.size())
        return false;
    const range rows =
        main.rows & d_past.rows() & range{ weak.rows.end - TESTED_ROWS / 2, weak.rows.end + TESTED_ROWS / 4 };
    const int64_t side = own.size() * 2 / 5 + 1;
    const range flank =
        weak.band.centre < main.band.centre ? range{ own.begin, own.begin + side } : range{ own.end - side, own.end };
    const range flank_only =
        flank.gap(bins) >= 0 ? flank : flank.shifted(weak.band.centre < main.band.centre ? side : -side) & own;
    const series level = d_past.envelope(rows, flank_only), spill = d_past.envelope(rows, bins);
    const double noise = sum(d_noise, bins);
    double weighted = 0, weights = 0;
    const range during = (weak.rows & rows).shifted(-rows.begin);
    for (int64_t i = during.begin; i < during.end; i++) {
        const double weight = std::max(0.0, spill[i] - 1.5 * noise);
        weighted += weight * level[i], weights += weight;
    }
    // One chance row of a narrow band proves nothing.
    return weighted > (1.4 + 3 / std::sqrt(during.size() * side + 1e-9)) * weights * mean(level);
}

range kinship::twin_of(const track& weak, const track& main) const
{
    const int64_t axis = std::lround(2 * main.band.centre);
    return range{ axis - bins_of(weak).end + 1, axis - bins_of(weak).begin + 1 } & d_past.all_bins();
}

bool kinship::has_twin(const track& weak, const track& main, double tolerance) const
{
    const range rows = weak.rows & main.rows & d_past.rows() & range{ weak.rows.end - TESTED_ROWS / 4, weak.rows.end };
    const range twin = twin_of(weak, main);
    if (rows.empty() || twin.size() <= bins_of(weak).size() / 2)
        return false;
    const auto excess = [&](range bins) { return mean(d_past.envelope(rows, bins)) - sum(d_noise, bins); };
    return disparity(excess(bins_of(weak)), excess(twin)) < tolerance;
}

bool kinship::is_skirt(const track& weak, const track& main) const
{
    const range rows = weak.rows & main.rows & d_past.rows(), bins = bins_of(weak);
    const bool faint = weak.power < 1.8 * sum(d_noise, bins);
    if (weak.power * 8 > main.power || rows.size() < 0.7 * weak.rows.size())
        return false;
    // The side lobes of square pulses fall with the square of the distance.
    const double widths_away = std::abs(weak.band.centre - main.band.centre) / main.band.width();
    if (faint && weak.power / weak.band.width() < 0.2 * main.power / main.band.width() / (widths_away * widths_away))
        return true;
    if (widths_away > (faint ? 12 : 4) || !has_twin(weak, main, 3))
        return false;
    const bool line = weak.band.width() < LINE_WIDTH;
    if (faint ||
        (weak.power * 60 < main.power && (line || weak.extent.gap(main.extent) <= 0) && has_twin(weak, main, 1.6)))
        return true;
    const coupling found = couple(rows, bins, twin_of(weak, main));
    return found.is_certain(CERTAIN) && std::max(std::abs(found.strength), std::abs(found.correlation)) > 0.1;
}

bool kinship::follows(const track& weak, const track& main) const
{
    if (weak.power * 6 > main.power || (weak.rows & main.rows.widened(3)).size() < 0.9 * weak.rows.size())
        return false;
    const bool flickers_on_skirt =
        weak.extent.gap(main.extent) <= 0 && weak.power * 30 < main.power && weak.rows.size() < main.rows.size() / 2;
    if (flickers_on_skirt || (shared_edges(main, weak) == 2 && weak.power * 60 < main.power))
        return true;

    const range rows = weak.rows.widened(2) & d_past.rows() & range{ weak.rows.end - TESTED_ROWS, weak.rows.end + 2 };
    const series strong = d_past.envelope(rows, bins_of(main));
    const bool keyed = *std::min_element(strong.begin(), strong.end()) < peak(strong) / 4;
    // Switching a signal inside a row spreads its power with the square of the distance.
    const double distance =
        std::max(1.0, std::abs(weak.band.centre - main.band.centre) - (weak.band.width() + main.band.width()) / 3);
    if (weak.power / weak.band.width() < 0.3 * peak(strong) / (distance * distance) &&
        (weak.rows.size() <= 4 || (keyed && weak.band.width() > 6 * main.band.width())))
        return true;
    if (!keyed)
        return false;
    const coupling found = couple(weak.rows & main.rows, bins_of(weak), bins_of(main));
    return found.is_certain(CERTAIN + 1) && found.strength > 0.15;
}

bool kinship::is_harmonic(const track& weak, const track& main) const
{
    if ((weak.rows & main.rows.widened(3)).size() < 0.9 * weak.rows.size())
        return false;
    // Limiting I and Q makes the orders -3, 5, -7 and so on; unequal I and Q make -1; amplifiers make the rest.
    const double offset = main.band.centre - d_past.hop();
    for (int order : { -1, -3, 5, -7, 9, -11, 13, 3, -5, 2, -2 }) {
        const double miss = std::abs(std::remainder(weak.band.centre - d_past.hop() - order * offset, d_past.bins()));
        const double spread = std::abs(order) * main.band.width();
        if (weak.power * 5 < main.power && miss < 1 + spread / 2 && weak.band.width() < 2 * spread + 4 &&
            coherence(weak, main, order) > 0.25)
            return true;
    }
    return false;
}

double kinship::coherence(const track& weak, const track& main, int order) const
{
    const int size = std::max(d_past.channel_size(bins_of(weak)), d_past.channel_size(bins_of(main)));
    range rows = usable(weak.rows & main.rows);
    rows.end = std::min(rows.end, rows.begin + std::max(8, TESTED_SAMPLES / 2 / size));
    if (rows.size() < 2)
        return 0;
    const channel product = d_past.extract(rows, bins_of(weak), size),
                  source = d_past.extract(rows, bins_of(main), size);
    const int64_t shift = product.centre_bin - d_past.hop() - order * (source.centre_bin - d_past.hop());
    const gr_complex turn = std::polar(1.f, float(2 * M_PI) * (shift % size) / size);
    gr_complex total = 0, mixer = 1;
    double scale = 1e-30;
    for (size_t i = 0; i < product.values.size(); i++, mixer *= turn) {
        const float amplitude = std::sqrt(std::norm(source.values[i])) + 1e-18f;
        const gr_complex undo = (order > 0 ? std::conj(source.values[i]) : source.values[i]) / amplitude;
        gr_complex value = product.values[i] * mixer * amplitude;
        for (int times = 0; times < std::abs(order); times++)
            value *= undo;
        total += value;
        scale += std::sqrt(std::norm(product.values[i])) * amplitude;
    }
    const double chance = 3.5 / std::sqrt(rows.size() * bins_of(weak).size() / 2.0);
    return std::abs(total) / scale - chance;
}

} // namespace gr::amr
