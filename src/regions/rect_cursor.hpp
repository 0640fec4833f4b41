// Turns a box of elements into the two-dimensional copies that backends perform.
#pragma once

#include "regions/box.hpp"

#include <ctrl/backend.hpp>

#include <optional>

namespace ctrl {

// Yields rects that cover a box of a dense tile, with the same offset and pitch on both sides.
class RectCursor {
  public:
    RectCursor(const Box &box, const Extents &extents, std::size_t element_size);

    // The next rect, of at most `limit` bytes, or nothing at the end.
    std::optional<backend::Rect> next(std::size_t limit = SIZE_MAX);

    [[nodiscard]] bool done() const { return plane_ == plane_count_; }

  private:
    struct Axis {
        std::size_t count = 1, pitch = 0;
    };

    std::size_t origin_ = 0;
    std::size_t width_;
    Axis rows_;
    boost::container::small_vector<Axis, max_rank> planes_;
    std::size_t plane_count_ = 1;

    // Where the next rect starts.
    std::size_t plane_ = 0, row_ = 0, column_ = 0;
};

} // namespace ctrl
