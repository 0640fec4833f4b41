// The driver's errors as exceptions, and its handles as owners.
#pragma once

#include <ctrl/backend.hpp>

#include <cuda.h>

#include <string_view>
#include <utility>

namespace ctrl::cuda {

// "an illegal memory access was encountered (CUDA_ERROR_ILLEGAL_ADDRESS)"
std::string describe(CUresult result);

// `action` completes "cannot ...".
[[noreturn]] void fail(CUresult result, std::string_view action);

inline void check(CUresult result, std::string_view action) {
    if (result != CUDA_SUCCESS)
        fail(result, action);
}

int attribute(CUdevice device, CUdevice_attribute which);

inline void pop_context() {
    CUcontext popped = nullptr;
    cuCtxPopCurrent(&popped);
}

// Makes a context current for a while, on a thread that may have one of its own.
class ContextScope {
  public:
    explicit ContextScope(CUcontext context) { check(cuCtxPushCurrent(context), "use the device"); }
    ContextScope(const ContextScope &) = delete;
    ContextScope &operator=(const ContextScope &) = delete;
    ~ContextScope() { pop_context(); }
};

// Releases a handle in its context, from any thread.
template <class Handle, CUresult (*release)(Handle)>
class Owned {
  public:
    Owned() = default;
    Owned(CUcontext context, Handle handle) : context_(context), handle_(handle) {}
    Owned(Owned &&other) noexcept
        : context_(other.context_), handle_(std::exchange(other.handle_, {})) {}
    Owned &operator=(Owned other) noexcept {
        std::swap(context_, other.context_);
        std::swap(handle_, other.handle_);
        return *this;
    }

    // This fails only once the device is lost or the driver has shut down, and the handle with it.
    ~Owned() {
        if (handle_ && cuCtxPushCurrent(context_) == CUDA_SUCCESS) {
            release(handle_);
            pop_context();
        }
    }

    [[nodiscard]] Handle get() const { return handle_; }

  private:
    CUcontext context_ = nullptr;
    Handle handle_{};
};

// A device's primary context, which the CUDA runtime and so the libraries use too.
class Context {
  public:
    explicit Context(int index);
    Context(const Context &) = delete;
    Context &operator=(const Context &) = delete;
    ~Context() { cuDevicePrimaryCtxRelease(device_); }

    [[nodiscard]] CUdevice device() const { return device_; }
    [[nodiscard]] CUcontext get() const { return context_; }

  private:
    CUdevice device_ = 0;
    CUcontext context_ = nullptr;
};

inline CUdeviceptr device_pointer(const void *address) {
    return reinterpret_cast<CUdeviceptr>(address);
}

} // namespace ctrl::cuda
