#include "comparison.h"

namespace gr::amr {

double kurtosis(const series& power, double noise)
{
    const double signal = mean(power) - noise;
    const double fourth = std::transform_reduce(power.begin(), power.end(), 0.0, std::plus(),
                                                [](double value) { return value * value; }) /
                          power.size();
    return (fourth - 4 * signal * noise - 2 * noise * noise) / (signal * signal);
}

int comparison::shared_edges(const track& a, const track& b) const
{
    const int64_t shorter = std::min(a.rows.size(), b.rows.size()), slack = 2 + shorter / 100;
    if (std::abs(a.rows.begin - b.rows.begin) > slack || std::abs(a.rows.end - b.rows.end) > slack)
        return 0;
    // Being on since the stream began, or until now, is no coincidence.
    const range inner = past.rows().widened(-3 - std::min<int64_t>(shorter / 12, 20));
    return (a.rows.begin > inner.begin) + (a.rows.end < inner.end - 2);
}

bool comparison::shares_an_edge(const track& weak, const track& main) const
{
    const int64_t slack = 2 + main.rows.size() / 100;
    const range inner = past.rows().widened(-5);
    const bool starts = weak.rows.begin <= main.rows.begin + slack && main.rows.begin > inner.begin;
    const bool stops = weak.rows.end >= main.rows.end - slack && main.rows.end < inner.end;
    return (starts || stops) && (weak.rows & main.rows.widened(slack)).size() == weak.rows.size();
}

range comparison::usable(range rows) const
{
    // The first and last rows hold the edges of a burst, which all its parts and its neighbours' may share.
    return (rows.size() > 5 ? rows.widened(-1) : rows) & past.rows() & range{ rows.end - TESTED_ROWS, rows.end };
}

coupling comparison::couple(range rows, range a, range b) const
{
    constexpr int PIECES = 16; // that the covariance's error is judged from
    const int size = past.channel_size(a.size() > b.size() ? a : b);
    rows = usable(rows);
    rows.end = std::min(rows.end, rows.begin + std::max(32, 2 * TESTED_SAMPLES / size));
    if (rows.size() < 2 || (rows.size() - 1) * size / 2 < 4 * PIECES)
        return {};
    const series first = power_of(past.extract(rows, a, size).values);
    const series second = power_of(past.extract(rows, b, size).values);
    const double first_mean = mean(first), second_mean = mean(second);
    const double first_signal = first_mean - sum(noise, a) / past.bins();
    const double second_signal = second_mean - sum(noise, b) / past.bins();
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

double comparison::coherence(const track& weak, const track& main, int order) const
{
    const int size = std::max(past.channel_size(bins_of(weak)), past.channel_size(bins_of(main)));
    range rows = usable(weak.rows & main.rows);
    rows.end = std::min(rows.end, rows.begin + std::max(8, TESTED_SAMPLES / 2 / size));
    if (rows.size() < 2)
        return 0;
    channel product = past.extract(rows, bins_of(weak), size);
    const channel source = past.extract(rows, bins_of(main), size);
    const int64_t shift = product.centre_bin - past.hop() - order * (source.centre_bin - past.hop());
    mix(product.values, double(shift % size) / size);
    const float agreement =
        kernels::agreement(product.values.data(), source.values.data(), source.values.size(), order);
    const double chance = 3.5 / std::sqrt(rows.size() * bins_of(weak).size() / 2.0);
    return agreement - chance;
}

range comparison::twin_of(const track& weak, double centre) const
{
    const int64_t axis = std::lround(2 * centre);
    const range image{ axis - bins_of(weak).end + 1, axis - bins_of(weak).begin + 1 };
    return image.shifted(-past.bins() * int64_t(std::floor(image.middle() / past.bins()))) & past.all_bins();
}

bool comparison::has_twin(const track& weak, const track& main, double centre, double tolerance) const
{
    const range rows = weak.rows & main.rows & past.rows() & range{ weak.rows.end - TESTED_ROWS / 4, weak.rows.end };
    const range twin = twin_of(weak, centre);
    if (rows.empty() || twin.size() <= bins_of(weak).size() / 2)
        return false;
    const auto excess = [&](range bins) { return mean(past.envelope(rows, bins)) - sum(noise, bins); };
    return disparity(excess(bins_of(weak)), excess(twin)) < tolerance;
}

} // namespace gr::amr
