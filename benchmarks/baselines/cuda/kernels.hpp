// The hand-written kernels. Each call is one launch.
#pragma once

#include <apps/hotspot/model.hpp>
#include <baselines/common/tiny_launch.hpp>

#include <cuda_runtime_api.h>

namespace bench {

void launch_hotspot(cudaStream_t stream, int rows, int cols, const HotspotModel &model,
                    const float *power, const float *temp, float *next);
void launch_sobel(cudaStream_t stream, int rows, int cols, const uint8_t *in, uint8_t *out);
// A kernel ignores the tiles that it does not take. `link` writes to `b`.
void launch_tiny(cudaStream_t stream, const TinyLaunch &launch, uint32_t *a, const uint32_t *b,
                 const uint32_t *c);

} // namespace bench
