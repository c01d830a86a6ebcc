#include "clock_features.h"

namespace gr::amr {
namespace {

constexpr float LARGEST_SWING = 1.5; // radians squared; more is a click

float norm_of(float value) { return value * value; }
float norm_of(gr_complex value) { return value.real() * value.real() + value.imag() * value.imag(); }

//! Within 0.0007 radians. Unlike std::arg, it is vectorised.
float angle(float x, float y)
{
    const float across = std::abs(x), up = std::abs(y);
    const float slope = std::min(across, up) / (std::max(across, up) + 1e-30f), square = slope * slope;
    float value = slope * (0.995354f + square * (-0.288679f + square * 0.079331f));
    value = up > across ? float(M_PI / 2) - value : value;
    return std::copysign(x < 0 ? float(M_PI) - value : value, y);
}

template <int WIDTH, class T>
std::vector<T> moving_sum(const std::vector<T>& values)
{
    std::vector<T> sums(values.size() - WIDTH + 1);
    for (size_t i = 0; i < sums.size(); i++) {
        for (int lag = 0; lag < WIDTH; lag++)
            sums[i] += values[i + lag];
    }
    return sums;
}

//! Instantaneous frequency averaged over WIDTH samples, and zero where the signal is off.
template <int WIDTH>
series frequency(const samples& values)
{
    samples turns(values.size() - 1);
    for (size_t i = 0; i < turns.size(); i++)
        turns[i] = values[i + 1] * std::conj(values[i]);
    if (WIDTH > 1)
        turns = moving_sum<WIDTH>(turns);
    series angles(turns.size()), weights(turns.size());
    float strength = 1e-30, weight = 1e-30, moment = 0;
    for (size_t i = 0; i < turns.size(); i++) {
        angles[i] = angle(turns[i].real(), turns[i].imag());
        strength += weights[i] = std::sqrt(norm_of(turns[i]));
    }
    const float scale = turns.size() / strength;
    for (size_t i = 0; i < turns.size(); i++) {
        weight += weights[i] = std::min(weights[i] * scale, 1.f);
        moment += weights[i] * angles[i];
    }
    for (size_t i = 0; i < turns.size(); i++)
        angles[i] = (angles[i] - moment / weight) * weights[i];
    return angles;
}

template <class T>
series squares(const std::vector<T>& values, float most = INFINITY)
{
    series result(values.size());
    for (size_t i = 0; i < result.size(); i++)
        result[i] = std::min(norm_of(values[i]), most);
    return result;
}

template <class T>
series edges(const std::vector<T>& values, int lag, float most = INFINITY)
{
    series result(values.size() - lag);
    for (size_t i = 0; i < result.size(); i++)
        result[i] = std::min(norm_of(values[i + lag] - values[i]), most);
    return result;
}

} // namespace

VECTORISED series swell(const samples& values, clock_feature feature)
{
    switch (feature) {
    case clock_feature::steps:
        return edges(values, 2);
    case clock_feature::deviation:
        return squares(frequency<2>(values), LARGEST_SWING);
    case clock_feature::shifts:
        return edges(frequency<1>(values), 1, LARGEST_SWING);
    case clock_feature::slow_shifts:
        return edges(frequency<4>(values), 4);
    case clock_feature::keying: {
        series envelope = squares(values);
        for (float& value : envelope)
            value = std::sqrt(value);
        return edges(moving_sum<3>(envelope), 3);
    }
    default:
        return squares(values);
    }
}

} // namespace gr::amr
