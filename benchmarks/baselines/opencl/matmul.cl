#define SIDE 16

__kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1)))
void matmul(__global const float *restrict a, __global const float *restrict b,
            __global float *restrict c, int n) {
    __local float left[SIDE][SIDE];
    __local float right[SIDE][SIDE];
    int row = get_global_id(1), i = get_local_id(1);
    int col = get_global_id(0), j = get_local_id(0);
    float sum = 0;
    for (int first = 0; first < n; first += SIDE) {
        left[i][j] = row < n && first + j < n ? a[row * n + first + j] : 0;
        right[i][j] = col < n && first + i < n ? b[(first + i) * n + col] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < SIDE; k++)
            sum += left[i][k] * right[k][j];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && col < n)
        c[row * n + col] = sum;
}
