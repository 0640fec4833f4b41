/* Host code, as it is after a rebuild for the checker. */
#define CTRL_CHECKED
#include "check/kernels.h"

static uint32_t bonus = 0;

#line 10 "rebuilt.c"
CTRL_KERNEL(poke_on_cpu, CPU, KHitTile_uint32_t from, KHitTile_uint32_t to, int64_t i, int64_t j,
            int64_t k, int64_t l, {
                if (threadId.x == 1 && threadId.y == 2)
                    hit(to, k, l) = hit(from, i, j);
            });

#line 20 "rebuilt.c"
CTRL_KERNEL(poke_with_global, GENERIC, KHitTile_uint32_t from, KHitTile_uint32_t to, int64_t i,
            int64_t j, int64_t k, int64_t l, {
                if (threadId.x == 1 && threadId.y == 2)
                    hit(to, k, l) = hit(from, i, j) + bonus;
            });

#line 30 "rebuilt.c"
CTRL_KERNEL(poke_lines, GENERIC, KHitTile_uint32_t from, KHitTile_uint32_t to, int64_t i, int64_t j,
            int64_t k, int64_t l, {
                if (threadId.x == 1 && threadId.y == 2)
                    hit(to, k, l) = hit(from, i, j);
            });

#line 40 "rebuilt.c"
CTRL_HOST_TASK(scribble_checked, HitTile_uint32_t table) {
    const uint32_t old = hit(table, 1, 2);
    hit(table, 1, 2) = old + hit(table, 0, 0);
    bonus = 0 * hit(table, 1, 2);
}

#line 50 "rebuilt.c"
CTRL_HOST_TASK(store_at, HitTile_uint32_t table, int64_t i, int64_t j) {
    hit(table, i, j) = 777;
}

#line 60 "rebuilt.c"
CTRL_HOST_TASK(store_in_corner, HitTile_uint32_t table, int64_t j) {
    const HitTile_uint32_t corner = Ctrl_Select(uint32_t, table, hitShape((1, 2), (1, 2)));
    hit(corner, 0, j) = 777;
}

#line 70 "rebuilt.c"
uint32_t read_outside_a_task(HitTile_uint32_t table, int64_t j) {
    return hitGet(table, 0, j);
}
