// The emulator's binaries hold code for the CPU that built them, or for the one that was chosen.
#pragma once

#include "support/setting.hpp"

#include <fstream>
#include <string>

namespace ctrl::fpga {

// Text that differs between CPUs whose code differs.
inline std::string host_cpu() {
    std::ifstream file("/proc/cpuinfo");
    std::string line;
    while (std::getline(file, line) && !line.starts_with("flags")) {
    }
    return line + setting_of("CL_CONFIG_CPU_TARGET_ARCH");
}

} // namespace ctrl::fpga
