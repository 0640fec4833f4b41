#include "regions/rect_cursor.hpp"

#include <algorithm>

namespace ctrl {

RectCursor::Layout RectCursor::Layout::of(const Box &box, const Extents &extents,
                                          std::size_t element_size) {
    Layout layout;
    std::size_t pitch = element_size;
    for (int d = max_rank - 1; d >= 0; pitch *= extents[d--]) {
        layout.origin += box.range[d].first * pitch;
        layout.pitch[d] = box.range[d].stride * pitch;
    }
    return layout;
}

RectCursor::RectCursor(const Extents &counts, std::size_t element_size, const Layout &from,
                       const Layout &to)
    : from_origin_(from.origin), to_origin_(to.origin), width_(element_size) {
    // From the inside out, a dimension lengthens the run, continues the last axis, or adds one.
    for (int d = max_rank - 1; d >= 0; d--) {
        if (counts[d] == 1)
            continue;
        const Axis axis{static_cast<std::size_t>(counts[d]), from.pitch[d], to.pitch[d]};
        Axis *last = planes_.empty() ? nullptr : &planes_.back();
        if (!last && axis.from == width_ && axis.to == width_)
            width_ *= axis.count;
        else if (last && axis.from == last->count * last->from && axis.to == last->count * last->to)
            last->count *= axis.count;
        else
            planes_.push_back(axis);
    }

    if (!planes_.empty()) {
        const auto longest = std::ranges::max_element(planes_, {}, &Axis::count);
        rows_ = *longest;
        planes_.erase(longest);
    }
    for (const Axis &axis : planes_)
        plane_count_ *= axis.count;
    if (std::ranges::find(counts, 0) != counts.end())
        plane_count_ = 0;
}

std::optional<backend::Rect> RectCursor::next(std::size_t limit) {
    if (done())
        return std::nullopt;

    std::size_t from = from_origin_ + row_ * rows_.from + column_;
    std::size_t to = to_origin_ + row_ * rows_.to + column_;
    std::size_t plane = plane_;
    for (const Axis &axis : planes_) {
        from += plane % axis.count * axis.from;
        to += plane % axis.count * axis.to;
        plane /= axis.count;
    }

    const std::size_t width = std::min(width_ - column_, limit);
    const std::size_t rows = width < width_ ? 1 : std::min(rows_.count - row_, limit / width);
    column_ = (column_ + width) % width_;
    if (column_ == 0)
        row_ = (row_ + rows) % rows_.count;
    if (column_ == 0 && row_ == 0)
        plane_++;

    return backend::Rect{
        width, rows, {from, rows == 1 ? width : rows_.from}, {to, rows == 1 ? width : rows_.to}};
}

} // namespace ctrl
