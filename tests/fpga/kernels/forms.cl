#define CTRL_FPGA_KERNEL_FILE
#include "prototypes.h"

#define SIDE (1 << 3)

CTRL_KERNEL(number, FPGA, PIPELINE(NDRANGE, SIMD(4, SIDE, SIDE / 2, 2), CU(2)), PARAMS(INVAL, OUT),
            Affine affine, KHitTile_int out) {
    CTRL_INIT_KTILE(out, int);
    const int n = (threadId.x * threadCount.y + threadId.y) * threadCount.z + threadId.z;
    hit(out, threadId.x, threadId.y, threadId.z) = affine.factor * n + affine.addend;
}

CTRL_FUNCTION(int last_of(KHitTile_Byte tile) { return hit(tile, hit_tileDimCard(tile, 0) - 1); });

CTRL_KERNEL(widen, FPGA, PIPELINE(TASK), KTILE(Byte, from), bool negate, size_t shift, KTILE(int, to)) {
    CTRL_INIT_KTILE(from, Byte);
    CTRL_INIT_KTILE(to, int);
#pragma unroll SIDE
    for (int i = 0; i < threadCount.x; i++)
        hit(to, i) = (negate ? -1 : 1) * ((hit(from, i) << shift) + last_of(from));
}

CTRL_KERNEL(by_axes, FPGA, PIPELINE(NDRANGE, SIMD(2, 4, 2, 1)), KTILE(int, tile)) {
    hit(tile, get_global_id(1), get_global_id(0)) += 1;
}

CTRL_KERNEL(by_pointer, FPGA, PIPELINE(NDRANGE, SIMD(2, SIDE, 1, 1)), KTILE(int, tile)) {
    hit_tileData(tile)[threadId.x] += 1;
}

CTRL_KERNEL(tell_group, FPGA, PIPELINE(NDRANGE, SIMD(2, 4, 2, 1)), KTILE(int, tile)) {
    hit(tile, threadId.x, threadId.y) += groupId.x + 10 * groupId.y + 100 * threadCount.x;
}

CTRL_KERNEL(mirror, FPGA, PIPELINE(NDRANGE, SIMD(2, SIDE, 1, 1)), KTILE(int, from), KTILE(int, to)) {
    CTRL_LOCAL int block[SIDE] CTRL_BANKS(2, 4);
    local int copy[SIDE] __attribute__((doublepump, memory("MLAB")));
    int mine[1] CTRL_REGISTERS = {hit(from, threadId.x)};
    block[localId.x] = copy[localId.x] = mine[0];
    ctrl_barrier();
    hit(to, threadId.x) = block[SIDE - 1 - localId.x] + 100 * copy[0];
}

CTRL_KERNEL(summarise, FPGA, PIPELINE(TASK), PARAMS(IN, REDUCE_SUM, REDUCE_MAX), KHitTile_int from,
            KHitTile_int sum, KHitTile_int most) {
    for (int i = 0; i < threadCount.x; i++) {
        ctrl_reduce(sum, hit(from, i));
        ctrl_reduce(most, -hit(from, i));
    }
}

/* Every extent and stride of six tiles, in the form that passes the most for each. */
#define AT(t) hit(t, threadId.x % hit_tileDimCard(t, 0), threadId.y % hit_tileDimCard(t, 1))

CTRL_KERNEL(six_tiles, FPGA, PIPELINE(NDRANGE), KTILE(int, a), KTILE(int, b), KTILE(int, c),
            KTILE(int, d), KTILE(int, e), KTILE(int, f), int p, float q, double r) {
    AT(f) = AT(a) + AT(b) + AT(c) + AT(d) + AT(e) + p + (int)(q * r);
}
