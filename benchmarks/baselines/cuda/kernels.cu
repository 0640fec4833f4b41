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

__global__ void tiny_link(uint32_t value, uint32_t *a, uint32_t *b, const uint32_t *c) {
    b[threadIdx.x] += a[threadIdx.x] = 5 * a[threadIdx.x] + c[threadIdx.x] + value;
}

__global__ void tiny_blend(uint32_t value, uint32_t *a, const uint32_t *b, const uint32_t *c) {
    a[threadIdx.x] = 3 * a[threadIdx.x] + (b[threadIdx.x] ^ c[threadIdx.x]) + value;
}

__global__ void tiny_absorb(uint32_t value, uint32_t *a, const uint32_t *b) {
    a[threadIdx.x] = 7 * a[threadIdx.x] + (b[threadIdx.x] >> 3) + value;
}

__global__ void tiny_scramble(uint32_t value, uint32_t *a) {
    a[threadIdx.x] = 9 * (a[threadIdx.x] ^ a[threadIdx.x] >> 7) + value;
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

void launch_tiny(cudaStream_t stream, const TinyLaunch &launch, uint32_t *a, const uint32_t *b,
                 const uint32_t *c) {
    // In the order of TinyKernel.
    const void *const kernels[] = {
        reinterpret_cast<void *>(tiny_link), reinterpret_cast<void *>(tiny_blend),
        reinterpret_cast<void *>(tiny_absorb), reinterpret_cast<void *>(tiny_scramble)};
    uint32_t value = launch.value;
    void *arguments[] = {&value, &a, &b, &c};
    check(cudaLaunchKernel(kernels[int(launch.kernel)], 1, tiny_tile_size, arguments, 0, stream));
}

} // namespace bench
