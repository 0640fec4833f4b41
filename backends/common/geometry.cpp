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

Geometry::Geometry(const Ctrl_Thread &space, const std::optional<Extents> &fixed_group, bool spans,
                   int threads)
    : group_(fixed_group ? *fixed_group : choose_work_group(space, threads, max_block_z)),
      rank_(std::max(space.rank, rank_of(group_))) {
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

} // namespace ctrl::common
