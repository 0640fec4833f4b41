// cuBLAS is loaded on first use: it is half a gigabyte, and most runs and machines do without it.
#include <kernels/gemm.h>
#include <kernels/matmul.h>

#include <cublas_v2.h>
#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace {

void *find_symbol(const char *name) {
    // Never closed, since a lane may keep its handle until the process ends.
    void *library = dlopen("libcublas.so." CTRL_TEXT(CUBLAS_VER_MAJOR), RTLD_LAZY);
    void *symbol = library ? dlsym(library, name) : nullptr;
    if (!symbol)
        throw std::runtime_error(std::string("cannot load cuBLAS: ") + dlerror() +
                                 "; add its folder to LD_LIBRARY_PATH");
    return symbol;
}

#define FIND(function) reinterpret_cast<decltype(&function)>(find_symbol(CTRL_TEXT(function)))

struct Cublas {
    decltype(&cublasCreate) create = FIND(cublasCreate);
    decltype(&cublasDestroy) destroy = FIND(cublasDestroy);
    decltype(&cublasSetStream) set_stream = FIND(cublasSetStream);
    decltype(&cublasSgemm) sgemm = FIND(cublasSgemm);
    decltype(&cublasDgemm) dgemm = FIND(cublasDgemm);
    decltype(&cublasGetStatusString) describe = FIND(cublasGetStatusString);
};

const Cublas &cublas() {
    static const Cublas functions;
    return functions;
}

bool succeeded(cublasStatus_t status, const char *call) {
    if (status != CUBLAS_STATUS_SUCCESS)
        Ctrl_Fail("%s: %s", call, cublas().describe(status));
    return status == CUBLAS_STATUS_SUCCESS;
}

// A new handle is in the default math mode, which keeps cublasSgemm in true float32.
void *create_handle() {
    cublasHandle_t handle = nullptr;
    return succeeded(cublas().create(&handle), "cublasCreate") ? handle : nullptr;
}

void destroy_handle(void *handle) {
    cublas().destroy(static_cast<cublasHandle_t>(handle));
}

// cuBLAS is column-major, so it is asked for the transpose: c' = b' a'.
template <class Gemm, class T, class Tile>
void multiply(Gemm gemm, CtrlIndex size, T alpha, Tile a, Tile b, T beta, Tile c) {
    auto *handle = static_cast<cublasHandle_t>(Ctrl_LaneHandle(create_handle, destroy_handle));
    auto *stream = static_cast<cudaStream_t>(Ctrl_Stream());
    if (handle && succeeded(cublas().set_stream(handle, stream), "cublasSetStream"))
        succeeded(gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, size.y, size.x, hit_tileDimCard(a, 1),
                       &alpha, hit_tileData(b), hit_tileStride(b, 0), hit_tileData(a),
                       hit_tileStride(a, 0), &beta, hit_tileData(c), hit_tileStride(c, 0)),
                  "cuBLAS's gemm");
}

} // namespace

CTRL_KERNEL(matmul, CUDALIB, KHitTile_float a, KHitTile_float b, KHitTile_float c,
            { multiply(cublas().sgemm, threadCount, 1.0f, a, b, 0.0f, c); });

CTRL_KERNEL(gemm_float, CUDALIB, float alpha, KHitTile_float a, KHitTile_float b, float beta,
            KHitTile_float c, { multiply(cublas().sgemm, threadCount, alpha, a, b, beta, c); });

CTRL_KERNEL(gemm_double, CUDALIB, double alpha, KHitTile_double a, KHitTile_double b, double beta,
            KHitTile_double c, { multiply(cublas().dgemm, threadCount, alpha, a, b, beta, c); });
