/* A tiled Cholesky factoring, A = L L', in place on views of one matrix. The loop reads as the
 * serial algorithm; launches on different blocks overlap.  Usage: cholesky [SIZE [BLOCK]] */
#include "example.h"

#include <ctrl/ctrl.h>

Ctrl_NewType(double);

/* The product of the first `count` elements of row i of a and row j of b. */
CTRL_FUNCTION(double dot(KHitTile_double a, int64_t i, KHitTile_double b, int64_t j,
                         int64_t count) {
    double sum = 0;
    for (int64_t k = 0; k < count; k++)
        sum += hit(a, i, k) * hit(b, j, k);
    return sum;
});

/* One thread factors a block of the diagonal. */
CTRL_KERNEL_PROTO(factor, 1, GENERIC, 1, IO, HitTile_double, a);
CTRL_KERNEL(factor, GENERIC, KHitTile_double a, {
    for (int64_t i = 0; i < hit_tileDimCard(a, 0); i++) {
        for (int64_t j = 0; j < i; j++)
            hit(a, i, j) = (hit(a, i, j) - dot(a, i, a, j, j)) / hit(a, j, j);
        hit(a, i, i) = sqrt(hit(a, i, i) - dot(a, i, a, i, i));
    }
});

/* Solves X lower' = a, with a thread for each row. */
CTRL_KERNEL_PROTO(solve, 1, GENERIC, 2, IN, HitTile_double, lower, IO, HitTile_double, a);
CTRL_KERNEL(solve, GENERIC, KHitTile_double lower, KHitTile_double a, {
    const int64_t i = threadId.x;
    for (int64_t j = 0; j < hit_tileDimCard(a, 1); j++)
        hit(a, i, j) = (hit(a, i, j) - dot(a, i, lower, j, j)) / hit(lower, j, j);
});

/* c -= a b', with a thread for each element. */
CTRL_KERNEL_PROTO(update, 1, GENERIC, 3, IN, HitTile_double, a, IN, HitTile_double, b, IO,
                  HitTile_double, c);
CTRL_KERNEL(update, GENERIC, KHitTile_double a, KHitTile_double b, KHitTile_double c, {
    hit(c, threadId.x, threadId.y) -= dot(a, threadId.x, b, threadId.y, hit_tileDimCard(a, 1));
});

/* The block whose corner is (i, j), cut short at the matrix's edge. */
static HitTile_double block_at(HitTile_double a, int64_t block, int64_t i, int64_t j) {
    const int64_t n = hit_tileDimCard(a, 0);
    const int64_t bottom = i + block < n ? i + block : n, right = j + block < n ? j + block : n;
    return Ctrl_Select(double, a, hitShape((i, bottom - 1), (j, right - 1)));
}

static void cholesky(PCtrl ctrl, HitTile_double a, int64_t block) {
    const int64_t n = hit_tileDimCard(a, 0);
    for (int64_t k = 0; k < n; k += block) {
        HitTile_double diagonal = block_at(a, block, k, k);
        Ctrl_Launch(ctrl, factor, Ctrl_Threads(1), diagonal);
        for (int64_t i = k + block; i < n; i += block) {
            HitTile_double left = block_at(a, block, i, k);
            Ctrl_Launch(ctrl, solve, Ctrl_Threads(hit_tileDimCard(left, 0)), diagonal, left);
            for (int64_t j = k + block; j <= i; j += block) {
                HitTile_double c = block_at(a, block, i, j);
                Ctrl_Thread threads = Ctrl_Threads(hit_tileDimCard(c, 0), hit_tileDimCard(c, 1));
                Ctrl_Launch(ctrl, update, threads, left, block_at(a, block, j, k), c);
            }
        }
    }
}

/* If L(i, j) is u(i) v(j) below the diagonal, A(i, j) is u(i) u(j) times the sum of v(k)^2 to j. */
static double u(int64_t i) {
    return 1 + i % 7 / 8.0;
}
static double v(int64_t j) {
    return 1 + j % 5 / 4.0;
}

static void fill(HitTile_double a) {
    for (int64_t i = 0; i < hit_tileDimCard(a, 0); i++) {
        double sum = 0;
        for (int64_t j = 0; j <= i; j++) {
            sum += v(j) * v(j);
            hit(a, i, j) = u(i) * u(j) * sum;
        }
    }
}

int main(int argc, char **argv) {
    const int64_t n = size_argument(argc, argv, 1, 300), block = size_argument(argc, argv, 2, 64);
    PCtrl ctrl = Ctrl_Open("auto", CTRL_POLICY_ASYNC);
    HitTile_double a = Ctrl_Alloc(ctrl, double, hitNewShapeSize(n, n));

    double time = 0;
    for (int run = 0; run < 2; run++) { /* the first compiles the kernels */
        fill(a);
        const double start = seconds();
        cholesky(ctrl, a, block);
        Ctrl_ReadTile(ctrl, a);
        time = seconds() - start;
    }

    int64_t wrong = 0;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j <= i; j++)
            wrong += !(fabs(hitGet(a, i, j) - u(i) * v(j)) < 1e-6);
    printf("Cholesky of size %" PRId64 " on %s: %.3f ms, %.2f GFLOP/s, %" PRId64 " wrong\n", n,
           Ctrl_Device(ctrl).name, time * 1e3, pow(n, 3) / 3e9 / time, wrong);
    Ctrl_Free(ctrl, a);
    Ctrl_Destroy(ctrl);
    return wrong != 0;
}
