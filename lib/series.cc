#include "series.h"

#include "vectorised.h"

namespace gr::amr {

VECTORISED double sum(const series& values, range part)
{
    part = part & whole(values);
    return part.empty() ? 0.0 : std::accumulate(values.begin() + part.begin, values.begin() + part.end, 0.0);
}

float quantile(series values, double share)
{
    const auto chosen = values.begin() + std::lround(share * (values.size() - 1));
    std::nth_element(values.begin(), chosen, values.end());
    return *chosen;
}

series smoothed(const series& values, int width)
{
    if (width <= 1)
        return values;
    std::vector<double> total(values.size() + 1);
    for (size_t i = 0; i < values.size(); i++)
        total[i + 1] = total[i] + values[i];
    series result(values.size());
    const int64_t count = values.size(), before = width / 2;
    const range inner{ std::min(before, count), std::max(std::min(before, count), count + before - width) };
    for (int64_t i = inner.begin; i < inner.end; i++)
        result[i] = (total[i - before + width] - total[i - before]) * (1.0 / width);
    for (range end : { range{ 0, inner.begin }, range{ inner.end, count } }) {
        for (int64_t i = end.begin; i < end.end; i++) {
            const range part = range{ i - before, i - before + width } & whole(values);
            result[i] = (total[part.end] - total[part.begin]) / part.size();
        }
    }
    return result;
}

} // namespace gr::amr
