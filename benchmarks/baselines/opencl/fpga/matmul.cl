// The tiled SIMD kernel of kernels/fpga, with plain arguments. SIDE must divide n.
#define SIDE 16

__kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1), num_simd_work_items(4)))
void matmul(__global const float *restrict a, __global const float *restrict b,
            __global float *restrict c, int n) {
    __local float left[SIDE][SIDE];
    __local float right[SIDE][SIDE];
    const int row = get_global_id(1), i = get_local_id(1);
    const int col = get_global_id(0), j = get_local_id(0);
    float sum = 0;
    for (int first = 0; first < n; first += SIDE) {
        left[i][j] = a[row * n + first + j];
        right[i][j] = b[(first + i) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll SIDE
        for (int k = 0; k < SIDE; k++)
            sum += left[i][k] * right[k][j];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + col] = sum;
}
