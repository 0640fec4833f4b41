// The hand-written CUDA programs. Those that move data use pinned buffers and overlapped streams.
#pragma once

#include <baselines/common/baseline.hpp>

namespace bench {

// Sizes: rows, columns, steps. Input: the temperatures, then the power. Result: the last snapshot.
BaselineMaker hotspot_with_host_function();
BaselineMaker hotspot_with_threads();
// The same with no snapshots. Result: the grid.
BaselineMaker hotspot_resident();

// Sizes: tiles, launches. Input: a TinyLaunch for each. Result: the tiles.
BaselineMaker tiny_launches();

// Sizes: width, height, frames to filter. Input: a 4:2:0 clip, which is gone round. Result: the
// filtered clip.
BaselineMaker sobel_with_one_thread();
BaselineMaker sobel_with_threads();

} // namespace bench
