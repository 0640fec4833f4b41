// The names of binaries: kernel{_SIMD-N-XxYxZ|_TASK}{_CU-M}{_profiling|_emu}_{Ctrl|Ref}.aocx
#pragma once

#include "fpga/format/pipeline.hpp"

#include <optional>
#include <string>

namespace ctrl::fpga {

enum class Vendor { intel, amd };
enum class Flavour { hardware, profiling, emulation };

struct BinaryName {
    std::string stem; // the kernel's name, or that of a file of several
    Pipeline pipeline;
    Flavour flavour = Flavour::hardware;
    bool native = false; // _Ref
    Vendor vendor = Vendor::intel;

    bool operator==(const BinaryName &) const = default;
};

std::string to_string(const BinaryName &name);

// Nothing if the name is not of the scheme. The pipeline is not checked.
std::optional<BinaryName> parse_name(std::string_view file_name);

// As in a name, with no leading underscore: "SIMD-4-16x16x1_CU-2", "TASK". Else "NDRANGE".
std::string to_string(const Pipeline &pipeline);

// "hardware", "profiling" or "emulation", in any letter case; "hw" and "emu" too.
Flavour parse_flavour(std::string_view text);

// What the CMake options FPGA_EMULATION and FPGA_PROFILING chose when this was built.
Flavour default_flavour();

} // namespace ctrl::fpga
