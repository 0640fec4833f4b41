// Where a curve of parallel efficiency against task size reaches a half.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace bench {

struct EfficiencyPoint {
    double size, efficiency;
};

struct HalfPoint {
    // Where the crossing lies. Outside the sweep, `size` is the sweep's nearer end.
    enum class Place { within, below, above };

    Place place;
    double size;
};

// The first crossing of a curve whose sizes rise, interpolated on a logarithmic axis of size.
inline HalfPoint half_point(const std::vector<EfficiencyPoint> &curve) {
    const auto high = std::ranges::find_if(
        curve, [](const EfficiencyPoint &point) { return point.efficiency >= 0.5; });
    if (high == curve.end())
        return {HalfPoint::Place::above, curve.back().size};
    if (high == curve.begin())
        return {HalfPoint::Place::below, high->size};
    const EfficiencyPoint low = high[-1];
    const double share = (0.5 - low.efficiency) / (high->efficiency - low.efficiency);
    return {HalfPoint::Place::within, low.size * std::pow(high->size / low.size, share)};
}

} // namespace bench
