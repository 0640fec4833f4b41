#include <kernels/sobel.h>

/* The root of an integer plus a half, if below 256, lies more than 60 ulp from every integer. So
 * it truncates to the exact integer root even where sqrtf is 3 ulp off. */
CTRL_KERNEL(sobel_filter, GENERIC, int threshold, KHitTile_uint8_t in, KHitTile_uint8_t out, {
    int64_t i = threadId.x;
    int64_t j = threadId.y;
    int square = 0;
    if (i > 0 && i < threadCount.x - 1 && j > 0 && j < threadCount.y - 1) {
        int falling = hit(in, i + 1, j + 1) - hit(in, i - 1, j - 1);
        int rising = hit(in, i - 1, j + 1) - hit(in, i + 1, j - 1);
        int gx = falling + rising + 2 * (hit(in, i, j + 1) - hit(in, i, j - 1));
        int gy = falling - rising + 2 * (hit(in, i + 1, j) - hit(in, i - 1, j));
        square = gx * gx + gy * gy;
    }
    int root = (int)sqrtf(square + 0.5f);
    int edge = square > threshold * threshold ? 255 : 0;
    hit(out, i, j) = threshold >= 0 ? edge : root < 255 ? root : 255;
});
