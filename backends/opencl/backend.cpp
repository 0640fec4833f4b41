// The plugin's entry: finds the GPUs and CPUs.

#include "opencl/device.hpp"
#include "opencl/discovery.hpp"
#include "opencl/host_memory.hpp"

namespace ctrl::opencl {
namespace {

class Backend final : public backend::Backend {
  public:
    explicit Backend(const backend::Host &host) : host_(host) {}

    std::vector<backend::DeviceInfo> enumerate() override {
        found_ = find_devices(Wanted::general);
        std::vector<backend::DeviceInfo> devices;
        for (FoundDevice &found : found_) {
            backend::DeviceInfo &info = found.info;
            info.kinds = {CTRL_KIND_OPENCLGPU, CTRL_KIND_GPU, CTRL_KIND_GENERIC,
                          CTRL_KIND_NATIVE_SOURCE};
            info.shares_host_memory &= setting_ != Memory::own;
            // A mirrored buffer may be used by only one queue at a time.
            info.compute_lanes = info.shares_host_memory ? 1 : 2;
            info.any_thread_drives = info.mixes_downloads = true;
            devices.push_back(info);
        }
        return devices;
    }

    std::unique_ptr<backend::Device> open(int index) override {
        const FoundDevice &found = found_.at(index);
        Context context(found.device);
        Memory memory = Memory::own;
        if (found.info.shares_host_memory)
            memory = !setting_ && (query<CL_DEVICE_TYPE>(found.device) & CL_DEVICE_TYPE_CPU) &&
                             works_in_place(context)
                         ? Memory::host_in_place
                         : Memory::host_mirrored;
        return std::make_unique<Device>(host_, std::move(context), memory);
    }

  private:
    const backend::Host &host_;
    std::optional<Memory> setting_ = memory_setting();
    std::vector<FoundDevice> found_;
};

} // namespace
} // namespace ctrl::opencl

CTRL_BACKEND(ctrl::opencl::Backend);
