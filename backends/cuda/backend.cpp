// The plugin's entry: finds the GPUs.

#include "cuda/device.hpp"

#include <array>

namespace ctrl::cuda {
namespace {

backend::DeviceInfo describe_device(int index) {
    CUdevice device = 0;
    check(cuDeviceGet(&device, index), "find the device");
    std::array<char, 256> model{};
    check(cuDeviceGetName(model.data(), model.size() - 1, device), "query the device");

    backend::DeviceInfo info;
    info.model = model.data();
    check(cuDeviceTotalMem(&info.memory, device), "query the device");
    info.units = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    // Only for ranking: most multiprocessors have 128 lanes, each with a multiply-add a cycle.
    const double gigahertz = attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE) * 1e-6;
    info.peak_gflops = info.units * 128 * 2 * gigahertz;
    info.compute_lanes = 4;
    info.kinds = {CTRL_KIND_CUDALIB, CTRL_KIND_CUDA, CTRL_KIND_GPU, CTRL_KIND_GENERIC};
    return info;
}

class Backend final : public backend::Backend {
  public:
    explicit Backend(const backend::Host & /*host*/) {}

    std::vector<backend::DeviceInfo> enumerate() override {
        int count = 0;
        CUresult result = cuInit(0);
        if (result == CUDA_SUCCESS)
            result = cuDeviceGetCount(&count);
        if (result != CUDA_SUCCESS || count == 0)
            throw backend::Error(CTRL_ERROR_NO_DEVICE,
                                 "the CUDA driver says: " + describe(result == CUDA_SUCCESS
                                                                         ? CUDA_ERROR_NO_DEVICE
                                                                         : result));

        std::vector<backend::DeviceInfo> devices(count);
        for (int index = 0; index < count; index++)
            devices[index] = describe_device(index);
        return devices;
    }

    std::unique_ptr<backend::Device> open(int index) override {
        return std::make_unique<Device>(index);
    }
};

} // namespace
} // namespace ctrl::cuda

CTRL_BACKEND(ctrl::cuda::Backend);
