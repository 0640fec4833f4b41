// The kinds of memory that a CUDA device uses. Any thread may make and destroy them.
#pragma once

#include "cuda/driver.hpp"

namespace ctrl::cuda {

std::unique_ptr<backend::Buffer> allocate_device(CUcontext context, std::size_t bytes);
std::unique_ptr<backend::Buffer> allocate_pinned(CUcontext context, std::size_t bytes);

// Null if the driver refuses.
std::unique_ptr<backend::Buffer> pin(CUcontext context, std::byte *host, std::size_t bytes);

// Device memory that the commands of one stream use in turn. Only the stream's thread touches it.
class Scratch {
  public:
    Scratch(CUcontext context, CUstream stream) : context_(context), stream_(stream) {}

    // At least `bytes`, for the next command. What it holds is zeros or an earlier command's.
    CUdeviceptr reserve(std::size_t bytes);

  private:
    CUcontext context_;
    CUstream stream_;
    // The last is in use. Freeing the others would wait for the device, and as the size at least
    // doubles, together they are smaller than it.
    std::vector<std::unique_ptr<backend::Buffer>> buffers_;
    std::size_t size_ = 0;
};

} // namespace ctrl::cuda
