// Owners of the CUDA runtime's handles.
#pragma once

#include <baselines/common/baseline.hpp>

#include <cuda_runtime_api.h>

namespace bench {

inline void check(cudaError_t status) {
    if (status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver)
        throw Unavailable(cudaGetErrorString(status));
    if (status != cudaSuccess)
        throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

template <class T>
using CudaArray = std::unique_ptr<T, cudaError_t (*)(void *)>;
using Stream = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;
using Event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;

template <class T>
CudaArray<T> device_array(size_t count) {
    void *memory = nullptr;
    check(cudaMalloc(&memory, count * sizeof(T)));
    return {static_cast<T *>(memory), cudaFree};
}

template <class T>
CudaArray<T> pinned_array(size_t count) {
    void *memory = nullptr;
    check(cudaHostAlloc(&memory, count * sizeof(T), cudaHostAllocDefault));
    return {static_cast<T *>(memory), cudaFreeHost};
}

inline Stream make_stream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return {stream, cudaStreamDestroy};
}

inline Event make_event() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    return {event, cudaEventDestroy};
}

} // namespace bench
