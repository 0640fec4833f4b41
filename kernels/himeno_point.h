/* The arithmetic of one point of the Himeno benchmark, for every kind of kernel. */
#ifndef CTRL_KERNELS_HIMENO_POINT_H
#define CTRL_KERNELS_HIMENO_POINT_H

/* The coefficient arrays, in order: a0 to a3, b0 to b2, c0 to c2, the source term, and the mask. */
#define HIMENO_A 0
#define HIMENO_B 4
#define HIMENO_C 7
#define HIMENO_SOURCE 10
#define HIMENO_MASK 11
#define HIMENO_ARRAYS 12

#define HIMENO_OMEGA 0.8f

/* Whether a point of the thread space is off its faces. */
#define HIMENO_INSIDE(i, j, k)                                                              \
    ((i) > 0 && (i) < threadCount.x - 1 && (j) > 0 && (j) < threadCount.y - 1 && (k) > 0 && \
     (k) < threadCount.z - 1)

/* The residual of a point whose coefficients are C(n), and whose neighbours P(di, dj, dk). No sum
 * has two products to choose from, so a compiler fuses alike in every copy, and ranks agree
 * exactly. */
#define HIMENO_RESIDUAL(C, P)                                                       \
    (((C(HIMENO_SOURCE) + C(HIMENO_A) * P(1, 0, 0) + C(HIMENO_A + 1) * P(0, 1, 0) + \
       C(HIMENO_A + 2) * P(0, 0, 1) +                                               \
       C(HIMENO_B) * (P(1, 1, 0) - P(1, -1, 0) - P(-1, 1, 0) + P(-1, -1, 0)) +      \
       C(HIMENO_B + 1) * (P(0, 1, 1) - P(0, -1, 1) - P(0, 1, -1) + P(0, -1, -1)) +  \
       C(HIMENO_B + 2) * (P(1, 0, 1) - P(-1, 0, 1) - P(1, 0, -1) + P(-1, 0, -1)) +  \
       C(HIMENO_C) * P(-1, 0, 0) + C(HIMENO_C + 1) * P(0, -1, 0) +                  \
       C(HIMENO_C + 2) * P(0, 0, -1)) *                                             \
          C(HIMENO_A + 3) -                                                         \
      P(0, 0, 0)) *                                                                 \
     C(HIMENO_MASK))

#endif
