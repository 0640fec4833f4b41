__kernel __attribute__((reqd_work_group_size(64, 4, 1)))
void hotspot_step(float gain, float gx, float gy, float gz, __global const float *restrict power,
                  __global const float *restrict temp, __global float *restrict next, int rows,
                  int cols) {
    int i = get_global_id(1);
    int j = get_global_id(0);
    if (i >= rows || j >= cols)
        return;
    float t = temp[i * cols + j];
    float north = temp[(i > 0 ? i - 1 : i) * cols + j];
    float south = temp[(i < rows - 1 ? i + 1 : i) * cols + j];
    float west = temp[i * cols + (j > 0 ? j - 1 : j)];
    float east = temp[i * cols + (j < cols - 1 ? j + 1 : j)];
    next[i * cols + j] = t + gain * (power[i * cols + j] + (north + south - 2 * t) * gy +
                                     (east + west - 2 * t) * gx + (80 - t) * gz);
}
