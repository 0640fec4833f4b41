#include "cuda/memory.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ctrl::cuda {
namespace {

template <class Handle, CUresult (*release)(Handle)>
class Memory final : public backend::Buffer {
  public:
    Memory(CUcontext context, Handle handle) : handle_(context, handle) {}

    [[nodiscard]] std::byte *address() const override {
        return reinterpret_cast<std::byte *>(handle_.get());
    }

  private:
    Owned<Handle, release> handle_;
};

} // namespace

std::unique_ptr<backend::Buffer> allocate_device(CUcontext context, std::size_t bytes) {
    const ContextScope scope(context);
    CUdeviceptr address = 0;
    if (const CUresult result = cuMemAlloc(&address, bytes); result != CUDA_SUCCESS) {
        std::size_t free = 0, total = 0;
        check(cuMemGetInfo(&free, &total), "query the device's memory");
        // The only value that can be invalid is a size far beyond the memory.
        fail(result == CUDA_ERROR_INVALID_VALUE ? CUDA_ERROR_OUT_OF_MEMORY : result,
             fmt::format("allocate {} bytes on the device, where {} of {} are free", bytes, free,
                         total));
    }
    return std::make_unique<Memory<CUdeviceptr, cuMemFree>>(context, address);
}

std::unique_ptr<backend::Buffer> allocate_pinned(CUcontext context, std::size_t bytes) {
    const ContextScope scope(context);
    void *address = nullptr;
    check(cuMemHostAlloc(&address, bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP),
          fmt::format("allocate {} bytes of pinned host memory", bytes));
    return std::make_unique<Memory<void *, cuMemFreeHost>>(context, address);
}

std::unique_ptr<backend::Buffer> pin(CUcontext context, std::byte *host, std::size_t bytes) {
    const ContextScope scope(context);
    if (cuMemHostRegister(host, bytes,
                          CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP) !=
        CUDA_SUCCESS)
        return nullptr;
    return std::make_unique<Memory<void *, cuMemHostUnregister>>(context, host);
}

CUdeviceptr Scratch::reserve(std::size_t bytes) {
    if (buffers_.empty() || bytes > size_) {
        constexpr std::size_t least = std::size_t{1} << 20U;
        const std::size_t size = std::max({bytes, 2 * size_, least});
        buffers_.push_back(allocate_device(context_, size));
        size_ = size;
        check(cuMemsetD8Async(device_pointer(buffers_.back()->address()), 0, size, stream_),
              "zero scratch memory");
    }
    return device_pointer(buffers_.back()->address());
}

} // namespace ctrl::cuda
