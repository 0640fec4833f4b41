extern "C" __global__ void store(int value, int *out) {
    out[threadIdx.x] = value;
}
