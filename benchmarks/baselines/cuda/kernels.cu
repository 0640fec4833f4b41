#include "kernels.hpp"
#include "runtime.hpp"

namespace bench {
namespace {

constexpr unsigned block_cols = 64, block_rows = 4;

dim3 grid_for(int rows, int cols) {
    return {(cols + block_cols - 1) / block_cols, (rows + block_rows - 1) / block_rows};
}

__global__ void hotspot(int rows, int cols, HotspotModel m, const float *__restrict__ power,
                        const float *__restrict__ temp, float *__restrict__ next) {
    const int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows || j >= cols)
        return;
    const int cell = i * cols + j;
    const float t = temp[cell];
    const float north = temp[i > 0 ? cell - cols : cell];
    const float south = temp[i < rows - 1 ? cell + cols : cell];
    const float west = temp[j > 0 ? cell - 1 : cell];
    const float east = temp[j < cols - 1 ? cell + 1 : cell];
    next[cell] = t + m.gain * (power[cell] + (north + south - 2 * t) * m.gy +
                               (east + west - 2 * t) * m.gx + (80 - t) * m.gz);
}

__global__ void sobel(int rows, int cols, const uint8_t *__restrict__ in,
                      uint8_t *__restrict__ out) {
    const int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows || j >= cols)
        return;
    int root = 0;
    if (i > 0 && i < rows - 1 && j > 0 && j < cols - 1) {
        const uint8_t *p = in + i * cols + j;
        const int falling = p[cols + 1] - p[-cols - 1], rising = p[1 - cols] - p[cols - 1];
        const int gx = falling + rising + 2 * (p[1] - p[-1]);
        const int gy = falling - rising + 2 * (p[cols] - p[-cols]);
        root = min(255, int(__fsqrt_rn(gx * gx + gy * gy)));
    }
    out[i * cols + j] = root;
}

} // namespace

void launch_hotspot(cudaStream_t stream, int rows, int cols, const HotspotModel &model,
                    const float *power, const float *temp, float *next) {
    hotspot<<<grid_for(rows, cols), dim3(block_cols, block_rows), 0, stream>>>(rows, cols, model,
                                                                               power, temp, next);
    check(cudaGetLastError());
}

void launch_sobel(cudaStream_t stream, int rows, int cols, const uint8_t *in, uint8_t *out) {
    sobel<<<grid_for(rows, cols), dim3(block_cols, block_rows), 0, stream>>>(rows, cols, in, out);
    check(cudaGetLastError());
}

} // namespace bench
