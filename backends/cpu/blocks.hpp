// Cuts a thread space into blocks.
#pragma once

#include "support/divide_up.hpp"

#include <ctrl/descriptor.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace ctrl {

// Where part `index` begins, when `count` things are cut into `parts` as evenly as can be.
inline std::int64_t part_start(std::int64_t count, std::int64_t parts, std::int64_t index) {
    return count / parts * index + count % parts * index / parts;
}

inline std::int64_t thread_total(const CtrlBlock &block) {
    return (block.end.x - block.begin.x) * (block.end.y - block.begin.y) *
           (block.end.z - block.begin.z);
}

// Calls visit(part) for at most six blocks that make up what `hole` leaves of `block`.
template <class Visit>
void for_each_outside(CtrlBlock block, const CtrlBlock &hole, Visit &&visit) {
    constexpr std::array dimensions{&CtrlIndex::x, &CtrlIndex::y, &CtrlIndex::z};
    for (const auto d : dimensions)
        if (hole.end.*d <= block.begin.*d || block.end.*d <= hole.begin.*d)
            return visit(block);
    for (const auto d : dimensions) {
        if (CtrlBlock before = block; block.begin.*d < hole.begin.*d) {
            before.end.*d = block.begin.*d = hole.begin.*d;
            visit(before);
        }
        if (CtrlBlock after = block; hole.end.*d < block.end.*d) {
            after.begin.*d = block.end.*d = hole.end.*d;
            visit(after);
        }
    }
}

// About `wanted` blocks of one that is not empty, in index order. The outer dimensions are cut
// first, so that the vectorised loop over the last stays long.
class Blocks {
  public:
    // `max_width` is a multiple of 64.
    Blocks(const CtrlBlock &whole, std::int64_t wanted, std::int64_t max_width = INT64_MAX)
        : origin_(whole.begin), extent_{whole.end.x - origin_.x, whole.end.y - origin_.y,
                                        whole.end.z - origin_.z},
          last_(whole.threads.rank - 1) {
        const std::int64_t strips = divide_up(extent_[last_], max_width);
        wanted = divide_up(wanted, strips);
        for (int d = 0; d <= last_; d++) {
            count_[d] = std::min(extent_[d], d == last_ ? wanted * strips : wanted);
            wanted = divide_up(wanted, count_[d]);
        }
        if (strips > 1 || extent_[last_] / count_[last_] >= 4 * vector_width)
            unit_ = vector_width;
        units_ = divide_up(extent_[last_], unit_);
        count_[last_] = std::min(count_[last_], units_);
    }

    [[nodiscard]] std::int64_t count() const { return count_[0] * count_[1] * count_[2]; }

    // Of the widest block, along the last dimension.
    [[nodiscard]] std::int64_t width() const {
        return std::min(extent_[last_], divide_up(units_, count_[last_]) * unit_);
    }

    void place(std::int64_t index, CtrlBlock &block) const {
        std::array<std::int64_t, 3> begin{}, end = extent_;
        for (int d = last_; d >= 0; d--) {
            if (count_[d] == 1)
                continue;
            begin[d] = start(d, index % count_[d]);
            end[d] = start(d, index % count_[d] + 1);
            index /= count_[d];
        }
        block.begin = {origin_.x + begin[0], origin_.y + begin[1], origin_.z + begin[2]};
        block.end = {origin_.x + end[0], origin_.y + end[1], origin_.z + end[2]};
    }

  private:
    static constexpr std::int64_t vector_width = 64;

    [[nodiscard]] std::int64_t start(int dim, std::int64_t index) const {
        if (dim != last_)
            return part_start(extent_[dim], count_[dim], index);
        return std::min(extent_[dim], part_start(units_, count_[dim], index) * unit_);
    }

    CtrlIndex origin_;
    std::array<std::int64_t, 3> extent_, count_{1, 1, 1};
    int last_;
    std::int64_t unit_ = 1, units_ = 1; // the last dimension is cut between units
};

} // namespace ctrl
