#include "kernels.h"

CTRL_KERNEL(fill, GENERIC, unsigned seed, KHitTile_unsigned a, {
    hit(a, threadId.x, threadId.y) =
        (seed + (unsigned)(threadId.x * threadCount.y + threadId.y)) * 2654435761u;
});

#define STENCIL(name, radius)                                                    \
    CTRL_KERNEL(name, GENERIC, KHitTile_unsigned a, KHitTile_unsigned b, {       \
        unsigned value = 0;                                                      \
        for (int64_t i = threadId.x - radius; i <= threadId.x + radius; i++)     \
            for (int64_t j = threadId.y - radius; j <= threadId.y + radius; j++) \
                if (i >= 0 && i < threadCount.x && j >= 0 && j < threadCount.y)  \
                    value = value * 31 + hit(a, i, j);                           \
        if ((threadId.x + threadId.y) % 5 != 0)                                  \
            hit(b, threadId.x, threadId.y) = value;                              \
    })
STENCIL(near, 1);
STENCIL(far, 3);

CTRL_KERNEL(by_views, CPULIB, KHitTile_unsigned a, KHitTile_unsigned b, {
    for (int64_t i = 0; i < hit_tileDimCard(b, 0); i++)
        for (int64_t j = 0; j < hit_tileDimCard(b, 1); j++)
            hit(b, i, j) += i >= 2 && j + 2 < hit_tileDimCard(b, 1) ? hit(a, i - 2, j + 2) : 1;
});

CTRL_KERNEL(fill_cube, GENERIC, KHitTile_unsigned a, {
    hit(a, threadId.x, threadId.y, threadId.z) =
        (unsigned)(threadId.x * 10007 + threadId.y * 101 + threadId.z);
});

CTRL_KERNEL(cube, GENERIC, KHitTile_unsigned a, KHitTile_unsigned b, {
    unsigned value = 0;
    for (int n = 0; n < 27; n++) {
        int64_t i = threadId.x + n / 9 - 1;
        int64_t j = threadId.y + n / 3 % 3 - 1;
        int64_t k = threadId.z + n % 3 - 1;
        if (i >= 0 && i < threadCount.x && j >= 0 && j < threadCount.y && k >= 0 &&
            k < threadCount.z)
            value = value * 31 + hit(a, i, j, k);
    }
    hit(b, threadId.x, threadId.y, threadId.z) = value;
});

CTRL_KERNEL(product, GENERIC, KHitTile_unsigned a, KHitTile_unsigned b, KHitTile_unsigned c, {
    for (int64_t k = 0; k < hit_tileDimCard(a, 1) && k < hit_tileDimCard(b, 0); k++)
        hit(c, threadId.x, threadId.y) += hit(a, threadId.x, k) * hit(b, k, threadId.y);
});

CTRL_KERNEL(mirror, GENERIC, KHitTile_unsigned a, KHitTile_unsigned b, {
    hit(b, threadCount.x - 1 - threadId.x, threadId.y) = hit(a, threadId.x, threadId.y) + 1;
});

CTRL_KERNEL(summarise, GENERIC, KHitTile_unsigned a, KHitTile_unsigned sum, KHitTile_int least,
            KHitTile_int most, {
                unsigned value = hit(a, threadId.x > 0 ? threadId.x - 1 : 0, threadId.y);
                ctrl_reduce(sum, value);
                ctrl_reduce(least, (int)(value % 2001) - 1000);
                ctrl_reduce(most, (int)(value % 2001) - 3000);
            });

CTRL_HOST_TASK(running_sum, HitTile_unsigned a, HitTile_unsigned total) {
    for (int64_t i = 0; i < hit_tileDimCard(a, 0); i++)
        for (int64_t j = 0; j < hit_tileDimCard(a, 1); j++)
            hit(a, i, j) = hit(total, 0) += hit(a, i, j) + 1;
}

CTRL_HOST_TASK(add, HitTile_unsigned a, HitTile_unsigned b) {
    for (int64_t i = 0; i < hit_tileDimCard(a, 0); i++)
        for (int64_t j = 0; j < hit_tileDimCard(a, 1); j++)
            hit(b, i, j) += hit(a, i, j) + 1;
}

CTRL_KERNEL(refuse, CPU, KHitTile_unsigned a, {
    hit(a, threadId.x, threadId.y) = 1;
    if (threadId.x == threadCount.x - 1)
        Ctrl_Fail("the last row is refused");
});
