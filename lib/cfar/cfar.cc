#include <gnuradio/amr/cfar.h>

#include "../denormals.h"
#include "../series.h"
#include "../significance.h"
#include "../vectorised.h"

#include <cstring>

namespace gr::amr {
namespace {

constexpr int SCALE_STEP = 4;

//! Of values that are not negative, which are ordered as their bits are.
VECTORISED float highest(const series& values)
{
    int32_t top = 0, bits;
    for (const float& value : values)
        std::memcpy(&bits, &value, sizeof bits), top = std::max(top, bits);
    float result;
    std::memcpy(&result, &top, sizeof result);
    return result;
}

VECTORISED series pooled_columns(const series& values)
{
    series means(values.size() / SCALE_STEP);
    for (size_t i = 0; i < means.size(); i++)
        means[i] = (values[4 * i] + values[4 * i + 1] + values[4 * i + 2] + values[4 * i + 3]) / SCALE_STEP;
    return means;
}

//! The means of each `count` frames, each times `weights`. A remainder shares frames with the group before it.
VECTORISED series pooled_frames(const float* values, int frames, int count, const series& weights)
{
    const int columns = weights.size(), groups = (frames + count - 1) / count;
    series means(size_t(groups) * columns);
    for (int group = 0; group < groups; group++) {
        float* __restrict total = &means[size_t(group) * columns];
        const float* row = values + size_t(std::min(group * count, frames - count)) * columns;
        for (int i = 0; i < count; i++, row += columns) {
            for (int column = 0; column < columns; column++)
                total[column] += row[column] * weights[column] * (1.f / count);
        }
    }
    return means;
}

} // namespace

double strongest_rise(const float* power, int frames, int columns, const float* reference, double looks,
                      double reference_frames)
{
    [[maybe_unused]] const denormal_guard guard;
    series weights(columns);
    std::transform(reference, reference + columns, weights.begin(), [](float level) { return 1 / level; });
    series ratio = pooled_frames(power, frames, 1, weights);
    weights.assign(columns, 1);
    double strongest = 0;
    for (int length = 1; frames > 0;) {
        series blocks;
        for (int width = 1;; width *= SCALE_STEP) {
            const series& cells = width == 1 ? ratio : blocks;
            const double block_looks = looks * width / (1.0 / length + 1 / reference_frames);
            strongest = std::max(strongest, evidence_of(block_looks, std::max(1.f, highest(cells))));
            if (columns % (width * SCALE_STEP))
                break;
            blocks = pooled_columns(cells);
        }
        if (frames == 1)
            break;
        const int count = std::min(frames, SCALE_STEP);
        ratio = pooled_frames(ratio.data(), frames, count, weights);
        frames = ratio.size() / columns, length *= count;
    }
    return strongest;
}

std::vector<std::pair<int64_t, int64_t>> runs_above_noise(const float* ratio, int64_t count, double looks,
                                                          double contrast, double evidence)
{
    // The log-likelihood ratio of gamma-distributed powers, in units of the ratio.
    const double slope = 1 - 1 / contrast;
    const float even = std::log(contrast) / slope, cost = evidence / (looks * slope);
    std::vector<std::pair<int64_t, int64_t>> runs;
    for (int64_t next = 0; next < count;) {
        // Noise makes any branch on its values a guess, so this loop has none until a run is certain.
        range run{ next, next };
        float score = 0;
        for (; next < count && !(score >= cost); next++) {
            const float raised = score + (ratio[next] - even);
            score = std::max(0.f, raised);
            run.begin += (next + 1 - run.begin) & -int64_t(raised <= 0);
        }
        if (!(score >= cost))
            break;
        // From here on, only the fall from the best score counts.
        run.end = next;
        for (float fall = 0; next < count && fall < cost; next++) {
            const float deeper = fall - (ratio[next] - even);
            fall = std::max(0.f, deeper);
            run.end += (next + 1 - run.end) & -int64_t(deeper < 0);
        }
        runs.emplace_back(run.begin, run.end);
    }
    return runs;
}

} // namespace gr::amr
