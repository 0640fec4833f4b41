__kernel __attribute__((reqd_work_group_size(64, 4, 1)))
void sobel_filter(int threshold, __global const uchar *restrict in, __global uchar *restrict out,
                  int first, int rows, int cols) {
    int i = get_global_id(1);
    int j = get_global_id(0);
    if (i >= rows || j >= cols)
        return;
    int at = first + i * cols + j;
    int square = 0;
    if (i > 0 && i < rows - 1 && j > 0 && j < cols - 1) {
        int falling = in[at + cols + 1] - in[at - cols - 1];
        int rising = in[at - cols + 1] - in[at + cols - 1];
        int gx = falling + rising + 2 * (in[at + 1] - in[at - 1]);
        int gy = falling - rising + 2 * (in[at + cols] - in[at - cols]);
        square = gx * gx + gy * gy;
    }
    int root = (int)sqrt(square + 0.5f);
    int edge = square > threshold * threshold ? 255 : 0;
    out[at] = threshold >= 0 ? edge : min(root, 255);
}
