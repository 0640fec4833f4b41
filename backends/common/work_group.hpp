// The work-group of a launch, and how the groups cover its space.
#pragma once

#include "support/divide_up.hpp"

#include <ctrl/backend.hpp>

#include <array>
#include <cstdint>
#include <optional>

namespace ctrl::common {

// In threadId order, and 1 past the rank.
using Extents = std::array<std::int64_t, 3>;

inline Extents extents_of(const CtrlIndex &index) {
    return {index.x, index.y, index.z};
}

inline Extents extents_of(const Ctrl_Thread &threads) {
    return extents_of(threads.count);
}

inline CtrlIndex index_of(const Extents &extents) {
    return {extents[0], extents[1], extents[2]};
}

// The threads that a launch runs, as a space of their own.
inline Ctrl_Thread threads_run(const backend::Launch &launch) {
    const auto [begin, end] = launch.bounds();
    return {launch.threads.rank, {end.x - begin.x, end.y - begin.y, end.z - begin.z}};
}

inline std::int64_t volume(const Extents &extents) {
    return extents[0] * extents[1] * extents[2];
}

// The group that CTRL_KERNEL_CHAR fixes, if any. Throws if the device cannot run it.
std::optional<Extents> fixed_work_group(const CtrlPrototype &prototype, int max_threads);

// The number of dimensions up to the last that has more than one thread; at least 1.
int rank_of(const Extents &group);

// A group of exactly `threads`, a power of two, that suits the space: long enough in the last
// dimension for whole memory transactions, and compact enough to share a stencil's neighbours.
// Dimension 0 of a three-dimensional space gets at most `max_depth`.
Extents choose_work_group(const Ctrl_Thread &space, int threads, int max_depth);

} // namespace ctrl::common
