#include <kernels/matmul.h>

#include <cblas.h>

CTRL_KERNEL(matmul, CPULIB, KHitTile_float a, KHitTile_float b, KHitTile_float c, {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, threadCount.x, threadCount.y,
                hit_tileDimCard(a, 1), 1, hit_tileData(a), hit_tileStride(a, 0), hit_tileData(b),
                hit_tileStride(b, 0), 0, hit_tileData(c), hit_tileStride(c, 0));
});
