#include "opencl_peer.hpp"
#include "peer.hpp"

#include <fmt/core.h>
#include <support/device_names.hpp>

namespace bench {

Peer OpenclDevice::peer(const std::string &application, CtrlPolicy policy,
                        std::vector<int64_t> sizes, std::string_view input) const {
    sizes.insert(sizes.begin(), {fpga, index});
    return {"hand-written OpenCL", 0.98,
            baseline("opencl", fmt::format("{}-{}", application, name_of(policy)), sizes, input)};
}

std::vector<OpenclDevice> opencl_devices() {
    std::vector<OpenclDevice> devices;
    bool has_emulator = false;
    for (const CtrlDeviceInfo &device : ctrl::listed_devices()) {
        const std::string name = device.name;
        const bool emulator = name.starts_with("fpga:") && !has_emulator &&
                              std::string_view(device.model).starts_with("Intel(R) FPGA Emulation");
        has_emulator |= emulator;
        if (emulator || name.starts_with("opencl:"))
            devices.push_back({name, emulator, std::stoi(name.substr(name.find(':') + 1))});
    }
    if (devices.empty())
        require_device("opencl");
    return devices;
}

} // namespace bench
