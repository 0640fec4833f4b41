// Turns a box of elements into the two-dimensional copies that backends perform.
#pragma once

#include "regions/box.hpp"

#include <ctrl/backend.hpp>

#include <optional>

namespace ctrl {

// Yields rects that copy a box of elements from one array to another.
class RectCursor {
  public:
    // Where the elements lie on one side, in bytes.
    struct Layout {
        std::size_t origin = 0;
        std::array<std::size_t, max_rank> pitch{};

        // Of a box of a dense tile.
        static Layout of(const Box &box, const Extents &extents, std::size_t element_size);
    };

    RectCursor(const Extents &counts, std::size_t element_size, const Layout &from,
               const Layout &to);

    // The next rect, of at most `limit` bytes, or nothing at the end.
    std::optional<backend::Rect> next(std::size_t limit = SIZE_MAX);

    [[nodiscard]] bool done() const { return plane_ == plane_count_; }

  private:
    struct Axis {
        std::size_t count = 1, from = 0, to = 0; // the last two are pitches
    };

    std::size_t from_origin_, to_origin_;
    std::size_t width_;
    Axis rows_;
    boost::container::small_vector<Axis, max_rank> planes_;
    std::size_t plane_count_ = 1;

    // Where the next rect starts.
    std::size_t plane_ = 0, row_ = 0, column_ = 0;
};

} // namespace ctrl
