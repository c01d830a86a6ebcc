#include "bands.h"

#include "significance.h"

namespace gr::amr {
namespace {

constexpr double VALLEY_DEPTH = 5;       // below the lower of its two peaks, as a ratio
constexpr double HIGH_VALLEY_DEPTH = 12; // for one well above the floor, which fading also makes
constexpr double WELL_ABOVE_FLOOR = 6;
constexpr double NOTCH_SHARE = 0.09; // of the narrower side: an unused centre subcarrier, not a guard band
constexpr double STEADY_LOOKS = 40;  // enough for a valley not to be chance
constexpr int TOOTH_BINS = 3;
constexpr double TOOTH_DISPARITY = 30;
constexpr double LEAST_WIDE_RATIO = 1.7;

//! Cuts `band` at its deepest valley, and each side again.
void cut_at_valleys(const series& level, range band, std::vector<range>& parts)
{
    series right(band.size());
    float highest = 0;
    for (int64_t i = band.end; i-- > band.begin;)
        right[i - band.begin] = highest = std::max(highest, level[i]);
    int64_t valley = -1;
    float deepest = 1;
    highest = 0;
    for (int64_t i = band.begin; i < band.end; i++) {
        highest = std::max(highest, level[i]);
        const float needed = level[i] > WELL_ABOVE_FLOOR ? HIGH_VALLEY_DEPTH : VALLEY_DEPTH;
        const float depth = std::min(highest, right[i - band.begin]) / std::max(level[i], 1.f) / needed;
        if (depth > deepest)
            deepest = depth, valley = i;
    }
    if (valley < 0)
        return parts.push_back(band);
    cut_at_valleys(level, { band.begin, valley }, parts);
    cut_at_valleys(level, { valley, band.end }, parts);
}

//! The bins between the outermost that reach a quarter of the level that the band's power lies at.
range body_of(const series& level, range band, double& height)
{
    const float* first = &level[band.begin];
    height = 0;
    for (int64_t i = 0; i < band.size(); i++)
        height += double(first[i]) * first[i];
    height /= sum(level, band);
    while (level[band.begin] < height / 4)
        band.begin++;
    while (level[band.end - 1] < height / 4)
        band.end--;
    return band;
}

bool belong_together(const series& level, range left, range right)
{
    const bool joined = left.end == right.begin && level[right.begin] > WELL_ABOVE_FLOOR / 2;
    double left_height, right_height;
    left = body_of(level, left, left_height), right = body_of(level, right, right_height);
    const int64_t narrower = std::min(left.size(), right.size());
    // Repeating data turns a spectrum into a comb, whose teeth are too narrow to be signals of their own.
    if (joined && narrower <= TOOTH_BINS && disparity(left_height, right_height) < TOOTH_DISPARITY)
        return true;
    return disparity(left_height, right_height) < 2.5 && left.gap(right) < NOTCH_SHARE * narrower;
}

} // namespace

std::vector<range> find_bands(const series& ratio, int rows)
{
    const double looks = looks_in(rows, 1), looks_per_bin = rows > 1 ? looks / BINS_TO_A_LOOK : 0.5;
    const double contrast = 1.9 + 3.0 / rows;
    std::vector<range> runs;
    for (range run : runs_above_noise(ratio, looks_per_bin, contrast, DETECTION_EVIDENCE / 3)) {
        const double level = mean(ratio, run);
        // A wide stretch that is barely raised is more likely an error in the floor.
        if (evidence_of(looks_in(rows, run.size()), level) > DETECTION_EVIDENCE + std::log(run.size()) &&
            (run.size() <= 4 || level > LEAST_WIDE_RATIO))
            runs.push_back(run);
    }
    if (runs.empty())
        return runs;

    const series level = smoothed(ratio, int(STEADY_LOOKS / looks_per_bin) | 1);
    std::vector<range> parts, bands;
    for (range run : runs)
        cut_at_valleys(level, run, parts);
    for (size_t i = 0; i < parts.size(); i++) {
        if (i > 0 && belong_together(level, parts[i - 1], parts[i]))
            bands.back().end = parts[i].end;
        else
            bands.push_back(parts[i]);
    }
    return bands;
}

} // namespace gr::amr
