#include <kernels/plain_product.h>
#include <kernels/small.h>

CTRL_KERNEL(vecmul, GENERIC, KHitTile_float a, KHitTile_float b, KHitTile_float c,
            { hit(c, threadId.x) = hit(a, threadId.x) * hit(b, threadId.x); });

CTRL_KERNEL(fir, GENERIC, KHitTile_float taps, KHitTile_float in, KHitTile_float out, {
    int64_t i = threadId.x;
    hit(out, i) = hit(taps, 0) * (i + 2 < threadCount.x ? hit(in, i + 2) : 0) +
                  hit(taps, 1) * (i + 1 < threadCount.x ? hit(in, i + 1) : 0) +
                  hit(taps, 2) * hit(in, i) + hit(taps, 3) * (i >= 1 ? hit(in, i - 1) : 0) +
                  hit(taps, 4) * (i >= 2 ? hit(in, i - 2) : 0);
});

/* Separate sums do not wait for one another, and fill a vector. */
#define SUMS 16

CTRL_KERNEL(pagerank, GENERIC, float damping, KHitTile_float links, KHitTile_float ranks,
            KHitTile_float next, {
                int64_t pages = hit_tileDimCard(links, 1);
                int64_t j = 0;
                float sums[SUMS] = {0};
                for (; j + SUMS <= pages; j += SUMS)
                    for (int64_t lane = 0; lane < SUMS; lane++)
                        sums[lane] += hit(links, threadId.x, j + lane) * hit(ranks, j + lane);
                float sum = 0;
                for (; j < pages; j++)
                    sum += hit(links, threadId.x, j) * hit(ranks, j);
                for (int lane = 0; lane < SUMS; lane++)
                    sum += sums[lane];
                hit(next, threadId.x) = (1 - damping) / pages + damping * sum;
            });

CTRL_KERNEL(matmul_int, GENERIC, KHitTile_int32_t a, KHitTile_int32_t b, KHitTile_int32_t c, {
    PLAIN_PRODUCT(int32_t, sum, a, b);
    hit(c, threadId.x, threadId.y) = sum;
});
