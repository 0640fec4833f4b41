// Boxes of indices, and who holds them.
#pragma once

#include "errors/error.hpp"
#include "support/views.hpp"

#include <ctrl/tile.h>

#include <algorithm>
#include <array>
#include <compare>
#include <utility>
#include <vector>

namespace ctrl::mpi {

inline constexpr int dimensions = CTRL_MAX_RANK;
using Point = std::array<std::int64_t, dimensions>;

inline Point extents_of(const CtrlView &view) {
    return std::to_array(view.card);
}

inline Point extents_of(const CtrlIndex &count) {
    return {count.x, count.y, count.z, 1};
}

// From `begin` up to `end`, which is never before it.
struct Region {
    Point begin{}, end{};

    [[nodiscard]] std::int64_t elements() const {
        std::int64_t product = 1;
        for (int d = 0; d < dimensions; d++)
            product *= end[d] - begin[d];
        return product;
    }

    [[nodiscard]] Region operator&(const Region &other) const {
        Region both;
        for (int d = 0; d < dimensions; d++) {
            both.begin[d] = std::clamp(begin[d], other.begin[d], other.end[d]);
            both.end[d] = std::clamp(end[d], both.begin[d], other.end[d]);
        }
        return both;
    }

    // The least region that holds both.
    [[nodiscard]] Region operator|(const Region &other) const {
        Region hull;
        for (int d = 0; d < dimensions; d++) {
            hull.begin[d] = std::min(begin[d], other.begin[d]);
            hull.end[d] = std::max(end[d], other.end[d]);
        }
        return hull;
    }

    [[nodiscard]] Region widened(std::int64_t width, const Point &extents) const {
        return widened_by({width, width, width, width}, extents);
    }
    [[nodiscard]] Region widened_by(const Point &widths, const Point &extents) const {
        Region wide;
        for (int d = 0; d < dimensions; d++) {
            wide.begin[d] = begin[d] - std::min(widths[d], begin[d]);
            wide.end[d] = end[d] + std::min(widths[d], extents[d] - end[d]);
        }
        return wide;
    }

    // As a selection from a tile whose first element is at `origin`.
    [[nodiscard]] HitShape shape(int rank, const Point &origin = {},
                                 const Point &step = {1, 1, 1, 1}) const {
        HitShape shape{rank, {}};
        for (int d = 0; d < dimensions; d++)
            shape.range[d] = ctrl_range(begin[d] - origin[d], end[d] - origin[d] - 1, step[d]);
        return shape;
    }

    // NOLINTNEXTLINE(modernize-use-nullptr)
    auto operator<=>(const Region &) const = default;
};

struct Piece {
    int rank;
    Region region;

    auto operator<=>(const Piece &) const = default;
};
using Pieces = std::vector<Piece>;

} // namespace ctrl::mpi
