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

// The group that suits a GPU, where the user fixes none.
Extents gpu_group(const Ctrl_Thread &space, int threads = default_group_threads);

// What a body can tell of how its threads are laid out, which limits how its launches may be cut.
struct Sight {
    bool group = false; // it is not GENERIC
    bool grid = false;  // it takes indices from the hardware, which knows only the threads launched
    // Its threads outside the space run, and may reach any part of a tile through a pointer.
    bool whole_tiles = false;

    // The space that a launch's group should suit.
    [[nodiscard]] Ctrl_Thread space_to_suit(const backend::Launch &launch) const {
        return group ? launch.threads : threads_run(launch);
    }

    // Kernel::block_step, if the whole space has groups of this size.
    [[nodiscard]] std::optional<CtrlIndex> block_step(const Ctrl_Thread &space,
                                                      const Extents &size) const;
};

// One launch of the hardware's. `first_group` means something only where the body sees its group.
struct Grid {
    Extents first_thread, first_group;
    Axes blocks;

    [[nodiscard]] std::int64_t size() const { return volume({blocks[0], blocks[1], blocks[2]}); }
    bool operator==(const Grid &) const = default;
};

class Geometry {
  public:
    // It covers the threads of `space`, counted from `origin`. With `spans`, a block of a large
    // space runs several groups of dimension 0 in turn.
    Geometry(const Ctrl_Thread &space, const Extents &group, bool spans,
             const CtrlIndex &origin = {});

    // The dimensions in use. The last of them runs along the hardware's x.
    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] bool ragged() const { return ragged_; }
    [[nodiscard]] std::int64_t span() const { return span_; }
    [[nodiscard]] std::int64_t blocks() const { return volume(blocks_); }
    [[nodiscard]] Axes block() const;

    // Calls launch(grid) for each of the grids that cover the space.
    template <class Launch>
    void for_each_grid(const Launch &launch) const {
        const Extents limit = grid_limit();
        for (std::int64_t x = 0; x < blocks_[0]; x += limit[0])
            for (std::int64_t y = 0; y < blocks_[1]; y += limit[1])
                for (std::int64_t z = 0; z < blocks_[2]; z += limit[2])
                    launch(grid_at({x, y, z}, limit));
    }

  private:
    [[nodiscard]] Axes axes(const Extents &extents) const;
    [[nodiscard]] Extents grid_limit() const;
    [[nodiscard]] Grid grid_at(const Extents &first_block, const Extents &limit) const;

    Extents group_, origin_;
    int rank_;
    Extents blocks_{};
    std::int64_t span_ = 1;
    bool ragged_ = false;
};

} // namespace ctrl::common
