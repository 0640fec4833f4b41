#include <kernels/gemm.h>
#include <kernels/plain_product.h>
#include <kernels/tiled_product.h>

#include <cblas.h>

#define DEFINE_GEMM(name, kind, T, PRODUCT)                                                    \
    CTRL_KERNEL(name, kind, T alpha, KHitTile_##T a, KHitTile_##T b, T beta, KHitTile_##T c, { \
        PRODUCT(T, sum, a, b);                                                                 \
        hit(c, threadId.x, threadId.y) = alpha * sum + beta * hit(c, threadId.x, threadId.y);  \
    })

#define DEFINE_TILED(name, T)                                   \
    CTRL_KERNEL_CHAR(name, MANUAL, PRODUCT_SIDE, PRODUCT_SIDE); \
    DEFINE_GEMM(name, GPU, T, TILED_PRODUCT)

#define DEFINE_LIBRARY(name, T, gemm)                                                              \
    CTRL_KERNEL(name, CPULIB, T alpha, KHitTile_##T a, KHitTile_##T b, T beta, KHitTile_##T c, {   \
        gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, threadCount.x, threadCount.y,              \
             hit_tileDimCard(a, 1), alpha, hit_tileData(a), hit_tileStride(a, 0), hit_tileData(b), \
             hit_tileStride(b, 0), beta, hit_tileData(c), hit_tileStride(c, 0));                   \
    })

#define DEFINE_ALL(T, gemm)                                      \
    DEFINE_GEMM(gemm_##T, GENERIC, T, PLAIN_PRODUCT);            \
    DEFINE_GEMM(gemm_##T##_generic, GENERIC, T, PLAIN_PRODUCT);  \
    DEFINE_GEMM(gemm_##T##_openblas, GENERIC, T, PLAIN_PRODUCT); \
    DEFINE_TILED(gemm_##T, T);                                   \
    DEFINE_TILED(gemm_##T##_gpu, T);                             \
    DEFINE_LIBRARY(gemm_##T, T, gemm);                           \
    DEFINE_LIBRARY(gemm_##T##_openblas, T, gemm)

DEFINE_ALL(float, cblas_sgemm);
DEFINE_ALL(double, cblas_dgemm);
