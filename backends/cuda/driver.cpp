#include "cuda/driver.hpp"

#include "support/raise.hpp"

#include <fmt/core.h>

namespace ctrl::cuda {
namespace {

// A driver may be newer than the toolkit, whose header then lacks these.
constexpr int error_contained = 226, error_tensor_memory_leak = 721;

CtrlStatus status_of(CUresult result) {
    switch (static_cast<int>(result)) {
    case CUDA_ERROR_OUT_OF_MEMORY:
        return CTRL_ERROR_NO_MEMORY;
    // After any of these the context refuses all further work.
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_EXTERNAL_DEVICE:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case error_contained:
    case error_tensor_memory_leak:
        return CTRL_ERROR_DEVICE_LOST;
    default:
        return CTRL_ERROR_DEVICE;
    }
}

} // namespace

std::string describe(CUresult result) {
    // The driver can no longer describe anything, and this is not the device's fault.
    if (result == CUDA_ERROR_DEINITIALIZED)
        return "the CUDA driver has shut down, since the process is exiting; do this before main "
               "returns";
    const char *name = nullptr;
    const char *text = nullptr;
    if (cuGetErrorName(result, &name) != CUDA_SUCCESS ||
        cuGetErrorString(result, &text) != CUDA_SUCCESS)
        return fmt::format("CUDA error {}", static_cast<int>(result));
    return fmt::format("{} ({})", text, name);
}

void fail(CUresult result, std::string_view action) {
    const bool bad_access =
        result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_MISALIGNED_ADDRESS;
    raise(status_of(result), "cannot {}: {}{}", action, describe(result),
          bad_access ? "; check the indices of the kernels launched before" : "");
}

int attribute(CUdevice device, CUdevice_attribute which) {
    int value = 0;
    check(cuDeviceGetAttribute(&value, which, device), "query the device");
    return value;
}

Context::Context(int index) {
    check(cuDeviceGet(&device_, index), "find the device");
    check(cuDevicePrimaryCtxRetain(&context_, device_), "open the device");
}

} // namespace ctrl::cuda
