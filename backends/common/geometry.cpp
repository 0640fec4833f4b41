#include "common/geometry.hpp"

#include <limits>

namespace ctrl::common {
namespace {

// These are CUDA's, which are the same on all of its devices and the tightest in OpenCL too.
constexpr int max_block_z = 64;
constexpr std::int64_t max_grid_x = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t max_grid_yz = 65535;

// Enough to fill a large device many times over. It is a constant, so a reduction's tree is too.
constexpr std::int64_t ample_blocks = 16384;

} // namespace

bool needs_flat_block(const Extents &group, int rank) {
    return rank == 3 && group[0] > max_block_z;
}

Extents gpu_group(const Ctrl_Thread &space, int threads) {
    return choose_work_group(space, threads, max_block_z);
}

std::optional<CtrlIndex> Sight::block_step(const Ctrl_Thread &space, const Extents &size) const {
    if (grid)
        return {};
    if (!group)
        return CtrlIndex{1, 1, 1};
    Extents step = size;
    if (whole_tiles && Geometry(space, size, false).ragged())
        step = extents_of(space);
    return index_of(step);
}

Geometry::Geometry(const Ctrl_Thread &space, const Extents &group, bool spans,
                   const CtrlIndex &origin)
    : group_(group), origin_(extents_of(origin)), rank_(std::max(space.rank, rank_of(group_))) {
    const Extents count = extents_of(space);
    if (*std::min_element(count.begin(), count.end()) == 0)
        return;
    for (int dimension = 0; dimension < rank_; dimension++) {
        blocks_[dimension] = divide_up(count[dimension], group_[dimension]);
        ragged_ |= blocks_[dimension] * group_[dimension] != count[dimension];
    }
    std::fill(blocks_.begin() + rank_, blocks_.end(), 1);
    if (spans) {
        span_ = std::clamp<std::int64_t>(blocks() / ample_blocks, 1, blocks_[0]);
        blocks_[0] = divide_up(blocks_[0], span_);
    }
}

Axes Geometry::block() const {
    if (needs_flat_block(group_, rank_))
        return {static_cast<unsigned>(volume(group_)), 1, 1};
    return axes(group_);
}

Axes Geometry::axes(const Extents &extents) const {
    Axes result{1, 1, 1};
    for (int dimension = 0; dimension < rank_; dimension++)
        result[rank_ - 1 - dimension] = static_cast<unsigned>(extents[dimension]);
    return result;
}

Extents Geometry::grid_limit() const {
    Extents limit{max_grid_yz, max_grid_yz, max_grid_yz};
    limit[rank_ - 1] = max_grid_x;
    return limit;
}

Grid Geometry::grid_at(const Extents &first_block, const Extents &limit) const {
    Grid grid{};
    Extents blocks{};
    for (int d = 0; d < 3; d++) {
        const std::int64_t groups_before = first_block[d] * (d == 0 ? span_ : 1);
        grid.first_thread[d] = origin_[d] + groups_before * group_[d];
        grid.first_group[d] = groups_before + (origin_[d] == 0 ? 0 : origin_[d] / group_[d]);
        blocks[d] = std::min(limit[d], blocks_[d] - first_block[d]);
    }
    grid.blocks = axes(blocks);
    return grid;
}

} // namespace ctrl::common
