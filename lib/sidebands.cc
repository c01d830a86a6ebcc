#include "sidebands.h"

#include "vectorised.h"

namespace gr::amr {
namespace {

constexpr int NEAREST = 3; // bins; nearer ones hold the carrier's own leakage
constexpr int MOST_ROWS = 256;
constexpr double CLICK = 3;
constexpr double FAINTEST = 2e-3;  // of the carrier's power
constexpr float CORRELATION = 2.2; // between the cells of a half-overlapped Hann spectrogram
constexpr int FARTHEST = 512;      // bins from the first distance that is looked at
constexpr int CLICK_BINS = 64;     // at least, that a click is judged by

//! Adds upper[i] × lower[i] × reference to the sums.
VECTORISED void add_pairs(const float* upper, const float* lower, gr_complex reference, int count,
                          float* __restrict locked, float* __restrict skew, float* __restrict variance)
{
    for (int i = 0; i < count; i++) {
        const gr_complex pair =
            gr_complex(upper[2 * i], upper[2 * i + 1]) * gr_complex(lower[2 * i], lower[2 * i + 1]) * reference;
        locked[i] += pair.real(), skew[i] += pair.imag();
        variance[i] += CORRELATION * pair.imag() * pair.imag();
    }
}

} // namespace

sidebands::sidebands(const spectrogram& past, range rows, double carrier, range distances)
{
    const int64_t axis = std::lround(2 * carrier), upper = (axis + 1) / 2, lower = axis / 2;
    const range centre = range{ 0, 1 }.shifted(std::lround(carrier)) & past.all_bins();
    distances = distances & range{ NEAREST, std::min({ distances.begin + FARTHEST, lower + 1, past.bins() - upper }) };
    rows.end = std::min(rows.end, rows.begin + MOST_ROWS);
    if (distances.empty() || rows.empty())
        return;
    d_locked.resize(distances.end), d_skew.resize(distances.end), d_variance.resize(distances.end);
    const double level = sum(past.envelope(rows, centre), { 0, rows.size() }) + 1e-30;
    const range judged{ std::clamp<int64_t>(distances.end - CLICK_BINS, NEAREST, distances.begin), distances.end };
    const series beside = past.envelope(rows, judged.shifted(upper));
    const float loudest = CLICK * quantile(beside, 0.8);
    samples above(distances.size()), below(distances.size());
    for (int64_t row = rows.begin; row < rows.end; row++) {
        if (beside[row - rows.begin] > loudest) // a click has one phase in every bin
            continue;
        gr_complex phase;
        past.read(row, centre, 0, &phase);
        past.read(row, distances.shifted(upper), 0, above.data());
        past.read(row, { lower - distances.end + 1, lower - distances.begin + 1 }, 0, below.data());
        std::reverse(below.begin(), below.end());
        phase = std::conj(phase) / std::sqrt(std::norm(phase) + 1e-36f);
        // Phases refer to a row's start, which turns odd bins over.
        add_pairs(reinterpret_cast<const float*>(above.data()), reinterpret_cast<const float*>(below.data()),
                  phase * phase * float((axis % 2 ? -1 : 1) / level), distances.size(), &d_locked[distances.begin],
                  &d_skew[distances.begin], &d_variance[distances.begin]);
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
