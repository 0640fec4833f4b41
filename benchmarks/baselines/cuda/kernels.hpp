// The hand-written kernels. Each call is one launch.
#pragma once

#include <apps/hotspot/model.hpp>

#include <cuda_runtime_api.h>

namespace bench {

void launch_hotspot(cudaStream_t stream, int rows, int cols, const HotspotModel &model,
                    const float *power, const float *temp, float *next);
void launch_sobel(cudaStream_t stream, int rows, int cols, const uint8_t *in, uint8_t *out);

} // namespace bench
