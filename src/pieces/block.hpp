// Arithmetic on blocks of threads.
#pragma once

#include <ctrl/backend.hpp>

#include <array>

namespace ctrl {

using backend::Block;
using Axes = std::array<std::int64_t, 3>;

inline Axes axes_of(const CtrlIndex &index) {
    return {index.x, index.y, index.z};
}

inline Block block_of(const Axes &begin, const Axes &end) {
    return {{begin[0], begin[1], begin[2]}, {end[0], end[1], end[2]}};
}

inline Axes extents_of(const Block &block) {
    return {block.end.x - block.begin.x, block.end.y - block.begin.y, block.end.z - block.begin.z};
}

inline std::int64_t threads_in(const Block &block) {
    const auto [x, y, z] = extents_of(block);
    return x * y * z;
}

} // namespace ctrl
