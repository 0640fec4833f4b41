#include "memory/geometry.hpp"

#include "errors/error.hpp"

namespace ctrl {
namespace {

// Far above any machine's memory, and far enough below 2^63 that no offset overflows.
constexpr std::int64_t max_bytes = std::int64_t{1} << 56;

[[noreturn, gnu::cold]] void refuse_range(const HitRange &range, int dim) {
    const auto [first, last, stride] = range;
    if (stride < 1)
        raise(CTRL_ERROR_INVALID, "dimension {} has the stride {}: it must be at least 1", dim,
              stride);
    if (first < -max_bytes || first > max_bytes || last > max_bytes)
        raise(CTRL_ERROR_INVALID, "dimension {} runs from {} to {}, past the limit of 2^56", dim,
              first, last);
    raise(CTRL_ERROR_INVALID, "dimension {} runs from {} to {}: its size is negative", dim, first,
          last);
}

[[gnu::always_inline]] inline Range range_of(const HitShape &shape, int dim) {
    const auto [first, last, stride] = shape.range[dim];
    if (stride < 1 || first < -max_bytes || first > max_bytes || last > max_bytes ||
        last < first - 1)
        refuse_range(shape.range[dim], dim);
    const std::int64_t span = last - first;
    return Range::of(first, span < 0 || stride == 1 ? span + 1 : span / stride + 1, stride);
}

// Fills in the fields that follow from the extents and the strides.
void complete(CtrlView &view) {
    view.last = 0;
    bool empty = false;
    for (int d = 0; d < view.rank; d++) {
        empty = empty || view.card[d] == 0;
        view.last += (view.card[d] - 1) * view.stride[d];
    }
    if (empty)
        view.last = 0;
    for (int d = view.rank; d < max_rank; d++)
        view.stride[d] = view.stride[view.rank - 1];
}

} // namespace

Geometry::Geometry(const HitShape &shape, std::size_t element_size)
    : rank_(shape.rank), element_size_(element_size) {
    if (rank_ < 1 || rank_ > max_rank)
        raise(CTRL_ERROR_INVALID, "the shape has {} dimensions: a tile has 1 to {}", rank_,
              max_rank);
    const std::int64_t max_elements = max_bytes / static_cast<std::int64_t>(element_size);
    std::int64_t stride = 1;
    for (int d = rank_ - 1; d >= 0; d--) {
        extents_[d] = range_of(shape, d).count;
        strides_[d] = stride;
        if (extents_[d] > max_elements / stride)
            raise(CTRL_ERROR_NO_MEMORY, "no memory can hold this shape: the limit is {}",
                  byte_size(max_bytes));
        stride *= std::max<std::int64_t>(extents_[d], 1);
    }
    whole_ = Box::whole(extents_);
}

CtrlView Geometry::view() const {
    CtrlView view{};
    view.rank = static_cast<std::int16_t>(rank_);
    std::ranges::copy(extents_, view.card);
    std::ranges::copy(strides_, view.stride);
    complete(view);
    return view;
}

Box Geometry::box_of(const CtrlView &view, std::size_t byte_offset) const {
    Box box;
    auto offset = static_cast<std::int64_t>(byte_offset / element_size_);
    for (int d = 0; d < rank_; d++) {
        const std::int64_t first = strides_[d] == 1 ? offset : offset / strides_[d];
        const std::int64_t step = view.stride[d] == strides_[d] ? 1 : view.stride[d] / strides_[d];
        box.range[d] = Range::of(first, view.card[d], step);
        offset -= first * strides_[d];
    }
    return box;
}

CtrlTile select(const CtrlTile &parent, const HitShape &shape, std::size_t element_size) {
    if (shape.rank != parent.view.rank)
        raise(CTRL_ERROR_INVALID,
              "the shape has {} dimensions and the {} tile has {}: give a range for each",
              shape.rank, to_string(parent.view), parent.view.rank);
    CtrlTile tile = parent;
    tile.view.selected = true;
    std::int64_t offset = 0;
    bool empty = false;
    for (int d = 0; d < shape.rank; d++) {
        const Range range = range_of(shape, d);
        if (range.first < 0 || range.last() >= parent.view.card[d])
            raise(CTRL_ERROR_INVALID,
                  "the view is outside its {} parent: dimension {} runs from {} to {}, and must "
                  "lie within 0 to {}",
                  to_string(parent.view), d, range.first, range.last(), parent.view.card[d] - 1);
        offset += range.first * parent.view.stride[d];
        empty = empty || range.count == 0;
        tile.view.card[d] = range.count;
        tile.view.stride[d] *= range.stride;
    }
    complete(tile.view);
    if (!empty)
        tile.data = static_cast<std::byte *>(parent.data) + offset * element_size;
    return tile;
}

} // namespace ctrl
