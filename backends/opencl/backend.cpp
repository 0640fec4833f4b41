// The plugin's entry: finds the GPUs and CPUs.

#include "opencl/device.hpp"
#include "opencl/discovery.hpp"
#include "opencl/host_memory.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace ctrl::opencl {
namespace {

// CTRL_OPENCL_MEMORY, for a driver that is wrong about sharing the host's memory.
std::string memory_setting() {
    const char *text = std::getenv("CTRL_OPENCL_MEMORY");
    std::string setting = text ? text : "";
    if (!setting.empty() && setting != "copy" && setting != "mirror")
        throw backend::Error(
            CTRL_ERROR_INVALID,
            fmt::format("CTRL_OPENCL_MEMORY is '{}': set it to copy or mirror, or unset it",
                        setting));
    return setting;
}

class Backend final : public backend::Backend {
  public:
    explicit Backend(const backend::Host & /*host*/) {}

    std::vector<backend::DeviceInfo> enumerate() override {
        found_ = find_devices(Wanted::general);
        std::vector<backend::DeviceInfo> devices;
        for (FoundDevice &found : found_) {
            backend::DeviceInfo &info = found.info;
            info.kinds = {CTRL_KIND_OPENCLGPU, CTRL_KIND_GPU, CTRL_KIND_GENERIC,
                          CTRL_KIND_NATIVE_SOURCE};
            info.shares_host_memory &= setting_ != "copy";
            // A mirrored buffer may be used by only one queue at a time.
            info.compute_lanes = info.shares_host_memory ? 1 : 2;
            devices.push_back(info);
        }
        return devices;
    }

    std::unique_ptr<backend::Device> open(int index) override {
        const FoundDevice &found = found_.at(index);
        Context context(found.device);
        Memory memory = Memory::own;
        if (found.info.shares_host_memory)
            memory = setting_ != "mirror" && works_in_place(context) ? Memory::host_in_place
                                                                     : Memory::host_mirrored;
        return std::make_unique<Device>(std::move(context), memory);
    }

  private:
    std::string setting_ = memory_setting();
    std::vector<FoundDevice> found_;
};

} // namespace
} // namespace ctrl::opencl

CTRL_BACKEND(ctrl::opencl::Backend);
