__kernel void update(long step, __global long *counts, __global double *sum) {
    for (int i = 0; i < 6; i++) {
        counts[i] += step * i;
        *sum += counts[i];
    }
}
