// The layout of tiles and views: between shapes, the handles that users hold, and boxes.
#pragma once

#include "regions/box.hpp"
#include "support/views.hpp"

#include <ctrl/tile.h>

#include <algorithm>
#include <string>

namespace ctrl {

// A dense, row-major tile.
class Geometry {
  public:
    // Throws if the shape is not one that a tile can have.
    Geometry(const HitShape &shape, std::size_t element_size);

    [[nodiscard]] const Extents &extents() const { return extents_; }
    [[nodiscard]] const Box &whole() const { return whole_; }
    [[nodiscard]] std::size_t element_size() const { return element_size_; }
    [[nodiscard]] std::size_t bytes_of(const Box &box) const {
        return box.elements() * element_size_;
    }
    [[nodiscard]] std::size_t bytes() const { return bytes_of(whole_); }

    // The handle of the whole tile, without its guard.
    [[nodiscard]] CtrlView view() const;

    [[nodiscard]] bool is_whole(const CtrlView &view) const {
        return !view.selected || std::equal(extents_.begin(), extents_.end(), view.card);
    }

    // The box of a view that begins `byte_offset` into the tile.
    [[nodiscard]] Box box_of(const CtrlView &view, std::size_t byte_offset) const;

  private:
    int rank_;
    std::size_t element_size_;
    Extents extents_{1, 1, 1, 1};
    Extents strides_{1, 1, 1, 1};
    Box whole_;
};

// Throws if the shape does not lie inside the parent.
CtrlTile select(const CtrlTile &parent, const HitShape &shape, std::size_t element_size);

} // namespace ctrl
