// How a thread space is laid over a GPU's blocks (its work-groups) and grids (its launches).
#pragma once

#include "common/work_group.hpp"

#include <algorithm>

namespace ctrl::common {

// Sizes along the hardware's x, y and z.
using Axes = std::array<unsigned, 3>;

inline constexpr int default_group_threads = 256;

// Whether a block cannot have this group's shape, and is one row of threads instead.
bool needs_flat_block(const Extents &group, int rank);

class Geometry {
  public:
    // With `spans`, a block of a large space runs several groups of dimension 0 in turn. A group
    // that is not fixed has `threads`.
    Geometry(const Ctrl_Thread &space, const std::optional<Extents> &fixed_group, bool spans,
             int threads = default_group_threads);

    // The dimensions in use. The last of them runs along the hardware's x.
    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] bool ragged() const { return ragged_; }
    [[nodiscard]] std::int64_t span() const { return span_; }
    [[nodiscard]] std::int64_t blocks() const { return volume(blocks_); }
    [[nodiscard]] Axes block() const;

    // Calls launch(first_group, grid) for each of the grids that cover the space.
    template <class Launch>
    void for_each_grid(const Launch &launch) const {
        const Extents limit = grid_limit();
        for (std::int64_t x = 0; x < blocks_[0]; x += limit[0])
            for (std::int64_t y = 0; y < blocks_[1]; y += limit[1])
                for (std::int64_t z = 0; z < blocks_[2]; z += limit[2])
                    launch(Extents{x * span_, y, z}, axes({std::min(limit[0], blocks_[0] - x),
                                                           std::min(limit[1], blocks_[1] - y),
                                                           std::min(limit[2], blocks_[2] - z)}));
    }

  private:
    [[nodiscard]] Axes axes(const Extents &extents) const;
    [[nodiscard]] Extents grid_limit() const;

    Extents group_;
    int rank_;
    Extents blocks_{};
    std::int64_t span_ = 1;
    bool ragged_ = false;
};

} // namespace ctrl::common
