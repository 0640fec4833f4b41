// Questions about a tile's handle.
#pragma once

#include <ctrl/tile.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <string>

namespace ctrl {

inline std::int64_t elements_of(const CtrlView &view) {
    return view.card[0] * view.card[1] * view.card[2] * view.card[3];
}

inline bool is_contiguous(const CtrlView &view) {
    return elements_of(view) == 0 || view.last + 1 == elements_of(view);
}

inline bool same_shape(const CtrlView &a, const CtrlView &b) {
    return a.rank == b.rank && std::ranges::equal(a.card, b.card);
}

// Whether two handles name the same elements of one tile, however each was made.
inline bool same_view(const CtrlTile &a, const CtrlTile &b) {
    return a.data == b.data && std::memcmp(&a.view, &b.view, offsetof(CtrlView, rank)) == 0;
}

// "600 x 800"
inline std::string shape_text(std::span<const std::int64_t, CTRL_MAX_RANK> extents, int rank) {
    std::string text = std::to_string(extents[0]);
    for (int d = 1; d < std::min(rank, CTRL_MAX_RANK); d++)
        text += " x " + std::to_string(extents[d]);
    return text;
}

inline std::string to_string(const CtrlView &view) {
    return shape_text(view.card, view.rank);
}

} // namespace ctrl
