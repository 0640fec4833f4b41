// Boxes: the regions of a tile that views select.
#pragma once

#include "regions/range.hpp"

#include <ctrl/shape.h>

#include <array>
#include <optional>
#include <vector>

namespace ctrl {

inline constexpr int max_rank = CTRL_MAX_RANK;

// The size of each dimension; 1 past the rank.
using Extents = std::array<std::int64_t, max_rank>;

struct Box {
    std::array<Range, max_rank> range;

    static Box whole(const Extents &extents) {
        Box box;
        for (int d = 0; d < max_rank; d++)
            box.range[d].count = extents[d];
        return box;
    }

    [[nodiscard]] std::int64_t elements() const {
        std::int64_t product = 1;
        for (const Range &r : range)
            product *= r.count;
        return product;
    }

    [[nodiscard]] Extents counts() const {
        return {range[0].count, range[1].count, range[2].count, range[3].count};
    }

    bool operator==(const Box &) const = default;
};

inline bool overlap(const Box &a, const Box &b) {
    for (int d = 0; d < max_rank; d++)
        if (intersect(a.range[d], b.range[d]).count == 0)
            return false;
    return true;
}

inline Box intersect(Box a, const Box &b) {
    for (int d = 0; d < max_rank; d++)
        a.range[d] = intersect(a.range[d], b.range[d]);
    return a;
}

// Disjoint boxes that hold the rest of `whole`. `part` lies within it.
inline std::vector<Box> difference(Box whole, const Box &part) {
    if (whole.elements() == 0 || part.elements() == 0)
        return std::vector(whole.elements() > 0, whole);
    std::vector<Box> rest;
    for (int d = 0; d < max_rank; d++) {
        for (const Range &range : subtract(whole.range[d], part.range[d]))
            rest.emplace_back(whole).range[d] = range;
        whole.range[d] = part.range[d];
    }
    return rest;
}

// The union of two boxes, if `b` continues `a` along one dimension.
inline std::optional<Box> concatenate(Box a, const Box &b) {
    int differences = 0;
    for (int d = 0; d < max_rank; d++) {
        if (a.range[d] == b.range[d])
            continue;
        const auto joined = concatenate(a.range[d], b.range[d]);
        if (!joined || ++differences > 1)
            return std::nullopt;
        a.range[d] = *joined;
    }
    return a;
}

} // namespace ctrl
