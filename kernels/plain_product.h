/* Statements that declare `sum`, of type T, and leave the thread's element of a b in it. */
#ifndef CTRL_KERNELS_PLAIN_PRODUCT_H
#define CTRL_KERNELS_PLAIN_PRODUCT_H

#define PLAIN_PRODUCT(T, sum, a, b)                     \
    T sum = 0;                                          \
    for (int64_t k = 0; k < hit_tileDimCard(a, 1); k++) \
    sum += hit(a, threadId.x, k) * hit(b, k, threadId.y)

#endif
