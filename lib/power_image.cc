#include "power_image.h"

namespace gr::amr {
namespace {

constexpr double CLICK_SHARE = 0.7; // of the parts, that a click raises

void divide(series& values, float divisor)
{
    for (float& value : values)
        value *= 1 / divisor;
}

} // namespace

power_image::power_image(const spectrogram& past)
    : d_past(past), d_stride(past.bins() + ROW_PADDING), d_cells(allocate_pages<float>(MOST_ROWS * d_stride))
{
}

plane power_image::cells(range rows, range bins) const
{
    return { cell(rows.begin, bins.begin), d_stride, rows.size(), bins.size() };
}

std::vector<series> power_image::load(range rows, int piece)
{
    d_rows = rows;
    d_parts.resize(rows.size() * PARTS);
    d_spectrum.assign(d_past.bins(), 0);
    std::vector<series> pieces;
    for (int64_t first = rows.begin; first < rows.end; first += piece) {
        series total(d_past.bins());
        for (int64_t row = first; row < std::min(first + piece, rows.end); row++) {
            d_past.add_power(row, cell(row, 0), total.data(), PARTS, &d_parts[(row - rows.begin) * PARTS]);
        }
        kernels::add_rows({ total.data(), 0, 1, d_past.bins() }, d_spectrum.data());
        divide(total, piece);
        if (first + piece <= rows.end)
            pieces.push_back(std::move(total));
    }
    divide(d_spectrum, rows.size());
    return pieces;
}

series power_image::spectrum_between_clicks(const series& floor) const
{
    series by_part(d_parts.size()), levels(d_rows.size());
    for (int part = 0; part < PARTS; part++) {
        const series ratios = course(range{ 0, part_size() }.shifted(part * part_size()), floor);
        std::copy(ratios.begin(), ratios.end(), &by_part[part * d_rows.size()]);
    }
    kernels::rank_columns({ by_part.data(), d_rows.size(), PARTS, d_rows.size() },
                          std::lround((1 - CLICK_SHARE) * (PARTS - 1)), levels.data());
    const float limit = 2 * quantile(levels, 0.75);
    if (peak(levels) <= limit)
        return d_spectrum;
    series total(d_past.bins());
    int count = 0;
    for (int64_t row = d_rows.begin; row < d_rows.end; row++) {
        if (levels[row - d_rows.begin] <= limit)
            kernels::add_rows(cells({ row, row + 1 }, all_bins()), total.data()), count++;
    }
    divide(total, count);
    return total;
}

series power_image::course(range bins, const series& floor) const
{
    const range parts{ (bins.begin + part_size() - 1) / part_size(), bins.end / part_size() };
    series ratios(d_rows.size());
    for (int64_t row = 0; row < d_rows.size(); row++) {
        for (int64_t part = parts.begin; part < parts.end; part++)
            ratios[row] += d_parts[row * PARTS + part];
    }
    divide(ratios, sum(floor, { parts.begin * part_size(), parts.end * part_size() }));
    return ratios;
}

void power_image::wipe(range rows, range bins, const series& floor)
{
    for (int64_t row = rows.begin; row < rows.end; row++)
        std::copy_n(&floor[bins.begin], bins.size(), cell(row, bins.begin));
}

} // namespace gr::amr
