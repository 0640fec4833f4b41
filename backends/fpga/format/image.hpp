// What a vendor's file says of itself.
#pragma once

#include "fpga/format/naming.hpp"

#include <vector>

namespace ctrl::fpga {

struct ImageArgument {
    enum class Kind { value, global, local };

    Kind kind = Kind::value;
    std::size_t size = 0;   // of a value; 0 if the file does not say
    std::string name, type; // empty if the file does not say
};

// One of AMD's compute units.
struct ComputeUnit {
    std::string name;
    std::vector<int> banks; // for each argument, an index of Image::banks, or -1
};

struct ImageKernel {
    std::string name;
    std::vector<ImageArgument> arguments;
    Pipeline pipeline; // as far as the file says
    std::vector<ComputeUnit> units;
};

struct Image {
    Vendor vendor = Vendor::intel;
    std::string board; // empty if it is for Intel's emulator, or does not say
    std::string compiler;
    bool emulation = false;
    bool loadable = true; // false for a compiler's intermediate file, which has no circuit
    std::vector<ImageKernel> kernels;
    std::vector<std::string> banks;

    [[nodiscard]] const ImageKernel *find(std::string_view name) const {
        for (const ImageKernel &kernel : kernels)
            if (kernel.name == name)
                return &kernel;
        return nullptr;
    }
};

inline constexpr std::string_view xclbin_magic{"xclbin2\0", 8};

// Each throws if the bytes are damaged, and takes time and memory in proportion to their size.
Image read_aocx(std::string_view bytes);
Image read_xclbin(std::string_view bytes);

} // namespace ctrl::fpga
