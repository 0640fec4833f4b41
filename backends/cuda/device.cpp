#include "cuda/device.hpp"

#include "cuda/kernel.hpp"
#include "cuda/lane.hpp"

namespace ctrl::cuda {

std::unique_ptr<backend::Buffer> Device::allocate(std::size_t bytes) {
    return allocate_device(context_.get(), bytes);
}

std::unique_ptr<backend::Buffer> Device::pin(std::byte *host, std::size_t bytes) {
    return cuda::pin(context_.get(), host, bytes);
}

std::unique_ptr<backend::Buffer> Device::allocate_staging(std::size_t bytes) {
    return allocate_pinned(context_.get(), bytes);
}

std::unique_ptr<backend::Kernel> Device::prepare(const CtrlPrototype &prototype,
                                                 const CtrlImplementation &implementation) {
    return std::make_unique<Kernel>(context_, prototype, implementation);
}

std::unique_ptr<backend::Lane> Device::open(int priority) {
    // It stays current, for the lanes and for the libraries that kernels call on this thread.
    check(cuCtxSetCurrent(context_.get()), "use the device");
    return std::make_unique<Lane>(context_.get(), copier_, priority);
}

std::unique_ptr<backend::Lane> Device::open_urgent_lane() {
    int greatest = 0;
    {
        const ContextScope scope(context_.get());
        check(cuCtxGetStreamPriorityRange(nullptr, &greatest), "ask for the streams' priorities");
    }
    return open(greatest);
}

bool Device::reaches(backend::Device &peer) {
    if (&peer == this)
        return true;
    const ContextScope scope(context_.get());
    const CUresult result = cuCtxEnablePeerAccess(static_cast<Device &>(peer).context_.get(), 0);
    return result == CUDA_SUCCESS || result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}

} // namespace ctrl::cuda
