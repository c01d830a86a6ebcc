#include "sidebands.h"

namespace gr::amr {
namespace {

constexpr int NEAREST = 3; // bins; nearer ones hold the carrier's own leakage
constexpr int MOST_ROWS = 256;
constexpr double CLICK = 3;
constexpr double FAINTEST = 2e-3;   // of the carrier's power
constexpr double CORRELATION = 2.2; // between the cells of a half-overlapped Hann spectrogram

} // namespace

sidebands::sidebands(const spectrogram& past, range rows, double carrier, int64_t reach)
{
    const int64_t axis = std::lround(2 * carrier), centre = std::lround(carrier), upper = (axis + 1) / 2,
                  lower = axis / 2;
    reach = std::max<int64_t>(0, std::min({ reach, lower + 1, past.bins() - upper }));
    d_locked.resize(reach), d_skew.resize(reach), d_variance.resize(reach);
    rows.end = std::min(rows.end, rows.begin + MOST_ROWS);
    const double level =
        sum(past.envelope(rows, range{ centre, centre + 1 } & past.all_bins()), { 0, rows.size() }) + 1e-30;
    if (reach <= NEAREST || rows.empty())
        return;
    const series beside = past.envelope(rows, { upper + NEAREST, upper + reach });
    const float loudest = CLICK * quantile(beside, 0.8);
    const range bins{ lower - reach + 1, upper + reach };
    samples row(bins.size());
    for (int64_t index = rows.begin; index < rows.end; index++) {
        if (beside[index - rows.begin] > loudest) // a click has one phase in every bin
            continue;
        past.read(index, bins, 0, row.data());
        // Phases refer to a row's start, which turns odd bins over.
        const gr_complex reference = std::polar(1.f, -2 * std::arg(row[centre - bins.begin])) * float((axis % 2 ? -1 : 1) / level);
        for (int64_t distance = NEAREST; distance < reach; distance++) {
            const gr_complex pair = row[upper + distance - bins.begin] * row[lower - distance - bins.begin] * reference;
            d_locked[distance] += pair.real();
            d_skew[distance] += pair.imag();
            d_variance[distance] += CORRELATION * pair.imag() * pair.imag();
        }
    }
}

double sidebands::certainty(range distances) const
{
    return std::abs(sum(d_locked, distances)) / std::sqrt(sum(d_variance, distances) + 1e-30);
}

int sidebands::reach() const
{
    int widest = 0;
    // Only amplitude modulation counts: a clipping receiver turns all its noise into phase modulation.
    // Octave by octave, so that strong low notes do not hide the faint high ones.
    for (int far = 2 * NEAREST; far / 2 < int(d_locked.size()); far += far / 3) {
        const range ring = range{ far / 2, far } & whole(d_locked);
        if (lie_at(ring) && sum(d_locked, ring) > std::max({ FAINTEST, sum(d_locked, { 0, far }) / 8,
                                                             1.5 * std::abs(sum(d_skew, ring)) }))
            widest = ring.end - ring.size() / 3;
    }
    return widest;
}

} // namespace gr::amr
