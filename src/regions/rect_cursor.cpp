#include "regions/rect_cursor.hpp"

#include <algorithm>

namespace ctrl {

RectCursor::RectCursor(const Box &box, const Extents &extents, std::size_t element_size)
    : width_(element_size) {
    // From the inside out, a dimension lengthens the run, continues the last axis, or adds one.
    std::size_t pitch = element_size;
    for (int d = max_rank - 1; d >= 0; pitch *= extents[d--]) {
        const Range &range = box.range[d];
        origin_ += range.first * pitch;
        if (range.count == 1)
            continue;
        const Axis axis{static_cast<std::size_t>(range.count), range.stride * pitch};
        if (planes_.empty() && axis.pitch == width_)
            width_ *= axis.count;
        else if (!planes_.empty() && axis.pitch == planes_.back().count * planes_.back().pitch)
            planes_.back().count *= axis.count;
        else
            planes_.push_back(axis);
    }

    rows_.pitch = width_;
    if (!planes_.empty()) {
        const auto longest = std::ranges::max_element(planes_, {}, &Axis::count);
        rows_ = *longest;
        planes_.erase(longest);
    }
    for (const Axis &axis : planes_)
        plane_count_ *= axis.count;
    if (box.elements() == 0)
        plane_count_ = 0;
}

std::optional<backend::Rect> RectCursor::next(std::size_t limit) {
    if (done())
        return std::nullopt;

    std::size_t offset = origin_ + row_ * rows_.pitch + column_;
    std::size_t plane = plane_;
    for (const Axis &axis : planes_) {
        offset += plane % axis.count * axis.pitch;
        plane /= axis.count;
    }

    const std::size_t width = std::min(width_ - column_, limit);
    const std::size_t rows = width < width_ ? 1 : std::min(rows_.count - row_, limit / width);
    column_ = (column_ + width) % width_;
    if (column_ == 0)
        row_ = (row_ + rows) % rows_.count;
    if (column_ == 0 && row_ == 0)
        plane_++;

    const backend::Rect::Side side{offset, rows == 1 ? width : rows_.pitch};
    return backend::Rect{width, rows, side, side};
}

} // namespace ctrl
