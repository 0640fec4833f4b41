// Strided ranges of indices, and their algebra.
#pragma once

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace ctrl {

// first, first + stride, ...: `count` indices. The stride of fewer than two is 1, so that equal
// sets compare equal.
struct Range {
    std::int64_t first = 0, count = 1, stride = 1;

    static Range of(std::int64_t first, std::int64_t count, std::int64_t stride = 1) {
        return {first, count, count > 1 ? stride : 1};
    }
    [[nodiscard]] std::int64_t at(std::int64_t index) const { return first + index * stride; }
    [[nodiscard]] std::int64_t last() const { return at(count - 1); }
    bool operator==(const Range &) const = default;
};

using Ranges = boost::container::small_vector<Range, 4>;

// The part of `range` from `begin` up to, but not including, `end`. Its count may be 0.
Range clip(const Range &range, std::int64_t begin, std::int64_t end);

// Its count may be 0.
Range intersect_strided(const Range &a, const Range &b);
inline Range intersect(const Range &a, const Range &b) {
    if (a.stride != 1 || b.stride != 1)
        return intersect_strided(a, b);
    const std::int64_t first = std::max(a.first, b.first);
    return {first, std::max<std::int64_t>(std::min(a.last(), b.last()) - first + 1, 0), 1};
}

// Disjoint ranges that hold the rest of `whole`. `part` is a subset of it, and not empty.
Ranges subtract(const Range &whole, const Range &part);

// `a` followed by `b`, if that is one range.
std::optional<Range> concatenate(const Range &a, const Range &b);

} // namespace ctrl
