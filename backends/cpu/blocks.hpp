// Cuts a thread space into blocks.
#pragma once

#include <ctrl/descriptor.h>

#include <algorithm>
#include <array>

namespace ctrl {

// About `wanted` blocks of a space that is not empty, in index order. The outer dimensions are cut
// first, so that the vectorised loop over the last stays long.
class Blocks {
  public:
    Blocks(const Ctrl_Thread &threads, std::int64_t wanted, std::int64_t max_width = INT64_MAX)
        : extent_{threads.count.x, threads.count.y, threads.count.z}, size_(extent_) {
        const int last = threads.rank - 1;
        if (extent_[last] > max_width) {
            size_[last] = max_width;
            wanted = divide_up(wanted, divide_up(extent_[last], max_width));
        }
        for (int d = 0; d <= last && wanted > 1; d++) {
            const std::int64_t before = divide_up(extent_[d], size_[d]);
            std::int64_t size = divide_up(size_[d], wanted);
            if (d == last && size > vector_width)
                size = divide_up(size, vector_width) * vector_width;
            size_[d] = std::min(size, size_[d]);
            wanted = size_[d] > 1 ? 1 : divide_up(wanted, divide_up(extent_[d], before));
        }
        for (int d = 0; d < 3; d++)
            count_[d] = divide_up(extent_[d], size_[d]);
    }

    [[nodiscard]] std::int64_t count() const { return count_[0] * count_[1] * count_[2]; }

    // Of the widest block, along `dim`.
    [[nodiscard]] std::int64_t size(int dim) const { return size_[dim]; }

    void place(std::int64_t index, CtrlBlock &block) const {
        std::array<std::int64_t, 3> begin{}, end{};
        for (int d = 2; d >= 0; index /= count_[d--]) {
            begin[d] = index % count_[d] * size_[d];
            end[d] = std::min(begin[d] + size_[d], extent_[d]);
        }
        block.begin = {begin[0], begin[1], begin[2]};
        block.end = {end[0], end[1], end[2]};
    }

  private:
    static constexpr std::int64_t vector_width = 64;

    static std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a - 1) / b + 1; }

    std::array<std::int64_t, 3> extent_, size_, count_{};
};

} // namespace ctrl
