#include "opencl/kernels.h"

CTRL_DECLARE(static const int primes[3] = {2, 3, 5};);

CTRL_FUNCTION(int sum_of(const int *values, int count) {
    int sum = 0;
    for (const int *p = values; p < values + count; p++)
        sum += *p;
    return sum;
});
CTRL_FUNCTION(const int *row_of(KHitTile_int tile, int row) { return &hitGet(tile, row, 0); });
CTRL_FUNCTION(void store_sum(int *to, const int from[3]) { *to = sum_of(from, 3); });

CTRL_KERNEL(use_pointers, GENERIC, KHitTile_int in, KHitTile_int out, ({
                static const int own[3] = {100, 200, 300};
                int *next = hit_tileData(out), *last = &hit(out, 7);
                const int *later = NULL;
                int sum = 0;
                *next++ = sum_of(row_of(in, 1), 3);
                *next++ = sum_of(own, 3);
                *next++ = sum_of(primes, 3);
                store_sum(next++, &hit(in, 0, 0));
                store_sum(&sum, row_of(in, 0));
                *next++ = sum;
                later = hit(in, 0, 0) + own;
                *next++ = *later;
                const int(*rows)[3] = (const int(*)[3])hit_tileData(in);
                *next = rows[1][2];
                *last = ((const unsigned char *)&hit(in, 1, 1))[0];
            }));

CTRL_KERNEL(mix_declarators, GENERIC, KHitTile_int out, ({
                int *p = &hit(out, 0), two = 2, *own = &two, *q = p + 1;
                int three = 3, *r = &hit(out, 2), *later, *s = r + 1;
                const char *word = "hello";
                later = s;
                *p = two;
                *q = *own + 5;
                *r = three;
                *later = (unsigned char)word[1];
            }));

CTRL_DECLARE(typedef struct { int x, y, z; } int2;);
CTRL_FUNCTION(int clamp(int x) { return x > 9 ? 9 : x; });
CTRL_FUNCTION(int dot(int2 a) { return a.x + a.y + a.z; });

CTRL_KERNEL(use_taken_names, GENERIC, long long big, KHitTile_int out, ({
                const int2 kernel = {1, 2, 3};
                const float floor = floorf(2.5F), private = 4;
                const int barrier = 7, T = 8;
                hit(out, 0) = clamp(20) + dot(kernel);
                hit(out, 1) = floor * private + barrier + T;
                hit(out, 2) = (int)(((unsigned long long)big << 33) >> 62);
                hit(out, 3) = ~0ULL + 1 == 0;
            }));

CTRL_KERNEL(flip, GENERIC, bool by, KHitTile_bool flags, { hit(flags, threadId.x) ^= by; });

CTRL_KERNEL_CHAR(sum_groups, MANUAL, 4);
CTRL_KERNEL(sum_groups, GPU, KHitTile_int in, KHitTile_int out, KHitTile_int threads, {
    int *const mine = &hit(out, threadId.x < threadCount.x ? threadId.x : 0);
    if (groupSize.x == 4) {
        CTRL_LOCAL int block[4];
        block[localId.x] = threadId.x < threadCount.x ? hit(in, threadId.x) : 0;
        ctrl_barrier();
        *mine = sum_of(block, 4);
    }
    ctrl_reduce(threads, 1);
});

CTRL_KERNEL_CHAR(use_dialect, MANUAL, 4);
CTRL_KERNEL(use_dialect, OPENCLGPU, KHitTile_int in, KHitTile_int total, {
    local int block[4];
    __global const int *from = &hitGet(in, get_global_id(0));
    block[get_local_id(0)] = *from;
    barrier(CLK_LOCAL_MEM_FENCE);
    const int4 four = vload4(0, block);
    atomic_add(&hit(total, 0), popcount(four.w));
});

CTRL_KERNEL(raise_bytes, GENERIC, KHitTile_char bytes, { hit(bytes, threadId.x)++; });

CTRL_KERNEL(add_twelve, GENERIC, KHitTile_int a, KHitTile_int b, KHitTile_int c, KHitTile_int d,
            KHitTile_int e, KHitTile_int f, KHitTile_int g, KHitTile_int h, KHitTile_int i,
            KHitTile_int j, KHitTile_int k, KHitTile_int l, KHitTile_int out, {
                hit(out, 0) += hit(a, 0) + hit(b, 0) + hit(c, 0) + hit(d, 0) + hit(e, 0) +
                               hit(f, 0) + hit(g, 0) + hit(h, 0) + hit(i, 0) + hit(j, 0) +
                               hit(k, 0) + hit(l, 0);
            });
