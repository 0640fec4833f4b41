/* Conjugate gradients for Poisson's equation on a square grid. The scalars stay on the device; the
 * host reads one of them each iteration, to test for convergence.  Usage: conjugate_gradient [SIDE]
 */
#include "example.h"

#include <ctrl/ctrl.h>

#define TOLERANCE 1e-10

Ctrl_NewType(double);

/* Element (i, j) of A p: the five-point Laplacian, with zeros around the grid. */
CTRL_FUNCTION(double laplacian(KHitTile_double p, int64_t i, int64_t j) {
    const double north = i > 0 ? hit(p, i - 1, j) : 0;
    const double south = i < hit_tileDimCard(p, 0) - 1 ? hit(p, i + 1, j) : 0;
    const double west = j > 0 ? hit(p, i, j - 1) : 0;
    const double east = j < hit_tileDimCard(p, 1) - 1 ? hit(p, i, j + 1) : 0;
    return 4 * hit(p, i, j) - north - south - west - east;
});

CTRL_KERNEL_PROTO(begin, 1, GENERIC, 5, IN, HitTile_double, b, OUT, HitTile_double, x, OUT,
                  HitTile_double, r, OUT, HitTile_double, p, REDUCE_SUM, HitTile_double, rr);
CTRL_KERNEL(begin, GENERIC, KHitTile_double b, KHitTile_double x, KHitTile_double r,
            KHitTile_double p, KHitTile_double rr, {
                const double value = hit(b, threadId.x);
                hit(x, threadId.x) = 0;
                hit(r, threadId.x) = value;
                hit(p, threadId.x) = value;
                ctrl_reduce(rr, value * value);
            });

/* q = A p, and pq = p . q */
CTRL_KERNEL_PROTO(apply, 1, GENERIC, 3, IN, HitTile_double, p, OUT, HitTile_double, q, REDUCE_SUM,
                  HitTile_double, pq);
CTRL_KERNEL(apply, GENERIC, KHitTile_double p, KHitTile_double q, KHitTile_double pq, {
    const double value = laplacian(p, threadId.x, threadId.y);
    hit(q, threadId.x, threadId.y) = value;
    ctrl_reduce(pq, value * hit(p, threadId.x, threadId.y));
});

/* Moves x along p, and updates the residual r and its squared norm. */
CTRL_KERNEL_PROTO(advance, 1, GENERIC, 7, IN, HitTile_double, rr, IN, HitTile_double, pq, IN,
                  HitTile_double, p, IN, HitTile_double, q, IO, HitTile_double, x, IO,
                  HitTile_double, r, REDUCE_SUM, HitTile_double, next_rr);
CTRL_KERNEL(advance, GENERIC, KHitTile_double rr, KHitTile_double pq, KHitTile_double p,
            KHitTile_double q, KHitTile_double x, KHitTile_double r, KHitTile_double next_rr, {
                const double alpha = hit(rr, 0) / hit(pq, 0);
                hit(x, threadId.x) += alpha * hit(p, threadId.x);
                hit(r, threadId.x) -= alpha * hit(q, threadId.x);
                ctrl_reduce(next_rr, hit(r, threadId.x) * hit(r, threadId.x));
            });

/* The next direction. */
CTRL_KERNEL_PROTO(turn, 1, GENERIC, 4, IN, HitTile_double, rr, IN, HitTile_double, next_rr, IN,
                  HitTile_double, r, IO, HitTile_double, p);
CTRL_KERNEL(turn, GENERIC, KHitTile_double rr, KHitTile_double next_rr, KHitTile_double r,
            KHitTile_double p, {
                const double beta = hit(next_rr, 0) / hit(rr, 0);
                hit(p, threadId.x) = hit(r, threadId.x) + beta * hit(p, threadId.x);
            });

/* Solves A x = b. Returns the number of iterations, or -1 if they do not converge. */
static int solve(PCtrl ctrl, HitTile_double b, HitTile_double x) {
    const int64_t n = hit_tileDimCard(b, 0);
    const Ctrl_Thread grid = Ctrl_Threads(n, n), cells = Ctrl_Threads(n * n);
    HitTile_double r = Ctrl_Alloc(ctrl, double, hitNewShapeSize(n, n));
    HitTile_double p = Ctrl_Alloc(ctrl, double, hitNewShapeSize(n, n));
    HitTile_double q = Ctrl_Alloc(ctrl, double, hitNewShapeSize(n, n));
    HitTile_double pq = Ctrl_Alloc(ctrl, double, hitNewShapeSize(1));
    HitTile_double rr = Ctrl_Alloc(ctrl, double, hitNewShapeSize(1));
    HitTile_double next_rr = Ctrl_Alloc(ctrl, double, hitNewShapeSize(1));

    Ctrl_Launch(ctrl, begin, cells, b, x, r, p, rr);
    const double goal = TOLERANCE * TOLERANCE * hitGet(rr, 0);
    int iterations = 0;
    for (; hitGet(rr, 0) > goal && iterations < 10 * n; iterations++) {
        Ctrl_Launch(ctrl, apply, grid, p, q, pq);
        Ctrl_Launch(ctrl, advance, cells, rr, pq, p, q, x, r, next_rr);
        Ctrl_Launch(ctrl, turn, cells, rr, next_rr, r, p);
        const HitTile_double old = rr;
        rr = next_rr;
        next_rr = old;
    }
    const bool converged = hitGet(rr, 0) <= goal;
    Ctrl_Free(ctrl, r, p, q, pq, rr, next_rr);
    return converged ? iterations : -1;
}

int main(int argc, char **argv) {
    const int64_t n = size_argument(argc, argv, 1, 100);
    PCtrl ctrl = Ctrl_Open("auto", CTRL_POLICY_ASYNC);
    HitTile_double known = Ctrl_Alloc(ctrl, double, hitNewShapeSize(n, n));
    HitTile_double b = Ctrl_Alloc(ctrl, double, hitNewShapeSize(n, n));
    HitTile_double x = Ctrl_Alloc(ctrl, double, hitNewShapeSize(n, n));
    for (int64_t i = 0; i < n * n; i++)
        hit(known, i) = 1 + sin(i * 0.37);
    for (int64_t i = 0; i < n * n; i++)
        hit(b, i) = laplacian(known, i / n, i % n);

    int iterations = 0;
    double time = 0;
    for (int run = 0; run < 2; run++) { /* the first compiles the kernels */
        const double start = seconds();
        iterations = solve(ctrl, b, x);
        Ctrl_ReadTile(ctrl, x);
        time = seconds() - start;
    }

    int64_t wrong = 0;
    for (int64_t i = 0; i < n * n; i++)
        wrong += !(fabs(hitGet(x, i) - hitGet(known, i)) < 1e-4);
    if (iterations < 0)
        fprintf(stderr, "the solver did not converge\n");
    else
        printf("Conjugate gradients of side %" PRId64 " on %s: %d iterations, %.3f ms, %" PRId64
               " wrong\n",
               n, Ctrl_Device(ctrl).name, iterations, time * 1e3, wrong);
    Ctrl_Free(ctrl, known, b, x);
    Ctrl_Destroy(ctrl);
    return iterations < 0 || wrong != 0;
}
