// Finds the devices of the installed OpenCL drivers.
#pragma once

#include "opencl/api.hpp"

namespace ctrl::opencl {

enum class Family { general, intel_fpga, intel_fpga_emulator, xilinx };

Family family_of(std::string_view platform_name);

struct FoundDevice {
    cl::Device device;
    Family family;
    // All but the kinds and the lanes. `platform` counts every platform, as `clinfo` does.
    backend::DeviceInfo info;
};

enum class Wanted { general, fpga };

// A platform that fails costs only its own devices. Throws, with the reason, if none is left.
std::vector<FoundDevice> find_devices(Wanted wanted);

} // namespace ctrl::opencl
