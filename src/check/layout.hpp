// Between the indices that hit() is given, elements and offsets. Pure.
#pragma once

#include "regions/box.hpp"

#include <ctrl/tile.h>

namespace ctrl::checker {

struct Indices {
    int count;
    Extents values; // 0 past the count

    // What hit() makes of them.
    [[nodiscard]] std::int64_t offset_in(const CtrlView &view) const {
        std::int64_t offset = values[count - 1] * view.stride[max_rank - 1];
        for (int d = 0; d < count - 1; d++)
            offset += values[d] * view.stride[d];
        return offset;
    }

    // The element that they mean, if the view has it. The last counts through the dimensions left.
    [[nodiscard]] std::optional<Extents> element_in(const CtrlView &view) const {
        Extents element = values;
        for (int d = view.rank - 1; d >= count && view.card[d] > 0; d--) {
            element[d] = element[count - 1] % view.card[d];
            element[count - 1] /= view.card[d];
        }
        for (int d = 0; d < max_rank; d++)
            if (element[d] < 0 || element[d] >= view.card[d])
                return {};
        return element;
    }
};

inline std::int64_t offset_of(const Extents &element, const CtrlView &view) {
    return Indices{view.rank, element}.offset_in(view);
}

// The boxes here have no strides.
inline Extents first_of(const Box &box) {
    return {box.range[0].first, box.range[1].first, box.range[2].first, box.range[3].first};
}

inline Extents last_of(const Box &box) {
    return {box.range[0].last(), box.range[1].last(), box.range[2].last(), box.range[3].last()};
}

inline bool holds(const Box &box, const Extents &element) {
    for (int d = 0; d < max_rank; d++)
        if (element[d] < box.range[d].first || element[d] > box.range[d].last())
            return false;
    return true;
}

} // namespace ctrl::checker
