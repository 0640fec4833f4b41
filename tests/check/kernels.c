/* As users build them. The tests know the places that #line gives. */
#include "check/kernels.h"

#line 10 "user.c"
CTRL_FUNCTION(uint32_t fetch(HitTile_uint32_t tile, int64_t i, int64_t j) {
    const uint32_t value = hitGet(tile, i, j);
    return value;
});

#line 20 "user.c"
CTRL_KERNEL(poke, GENERIC, KHitTile_uint32_t from, KHitTile_uint32_t to, int64_t i, int64_t j,
            int64_t k, int64_t l, {
                if (threadId.x == 1 && threadId.y == 2)
                    hit(to, k, l) = fetch(from, i, j);
            });

#line 30 "user.c"
CTRL_KERNEL(poke_near, GENERIC, KHitTile_uint32_t from, KHitTile_uint32_t to, int64_t i, int64_t j,
            int64_t k, int64_t l, {
                if (threadId.x == 1 && threadId.y == 2)
                    hit(to, k, l) = hit(from, i, j);
            });

CTRL_KERNEL_CHAR(poke_in_groups, MANUAL, 2, 4);
#line 50 "user.c"
CTRL_KERNEL(poke_in_groups, GPU, KHitTile_uint32_t from, KHitTile_uint32_t to, int64_t i, int64_t j,
            int64_t k, int64_t l, {
                CTRL_LOCAL uint32_t seen[2][4];
                const bool chosen = threadId.x == 1 && threadId.y == 3;
                seen[localId.x][localId.y] =
                    hit(from, chosen ? i : threadId.x, chosen ? j : threadId.y);
                ctrl_barrier();
                if (threadId.x == 1 && threadId.y == 2)
                    hit(to, k, l) = seen[1][3];
                if (threadId.y >= threadCount.y)
                    hit(to, threadId.x, threadId.y) = 777;
            });

#line 70 "user.c"
CTRL_KERNEL(write_input, GENERIC, KHitTile_Cell cells, KHitTile_uint32_t total, int how, {
    int n = 0;
    if (how == 1)
        hit(cells, 2).count = 0;
    if (how == 2)
        ++hit(cells, 2).count;
    if (how == 3)
        (hit(cells, 2).count) <<= 1;
    if (how == 4)
        hit(cells, 2) = hit(cells, 1);
    if (how == 5)
        hit(cells, 2).sums[1] = 3;
    if (how == 6)
        hit_tileData(cells)[2].count = 3;
    if (hit(cells, 2).count)
        ++n;
    /* clang-format off */
    const bool same = n+++hit(cells, hit(cells, 0).count).count == -hit(cells, 1).count;
    /* clang-format on */
    ctrl_reduce(total, same && hit(cells, 2).count <= 0);
});

#line 100 "user.c"
CTRL_KERNEL(read_flat, GENERIC, KHitTile_uint32_t from, KHitTile_uint32_t total,
            { ctrl_reduce(total, hit(from, threadId.x)); });

#line 110 "user.c"
CTRL_KERNEL(clear_in_library, CPULIB, KHitTile_uint32_t table, { hit_tileData(table)[7] = 0; });

#line 120 "user.c"
CTRL_HOST_TASK(scribble, HitTile_uint32_t table, HitTile_uint32_t result) {
    hit(result, 0) = hit(table, 1, 2)++;
}
