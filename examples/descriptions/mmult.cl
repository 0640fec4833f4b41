// c = a b, for 16 x 16 matrices stored row by row. One work-item does it all.
#define N 16

__kernel void mmult(__global const int *restrict a, __global const int *restrict b,
                    __global int *restrict c) {
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            int sum = 0;
#pragma unroll
            for (int k = 0; k < N; k++)
                sum += a[i * N + k] * b[k * N + j];
            c[i * N + j] = sum;
        }
    }
}
