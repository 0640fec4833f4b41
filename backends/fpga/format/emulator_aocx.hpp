// The binaries of Intel's emulator: an ELF64 whose .ocl sections hold code for the host's CPU.
#pragma once

#include "fpga/format/elf.hpp"
#include "fpga/format/image.hpp"

namespace ctrl::fpga {

Image read_emulator_aocx(Sections &sections);

} // namespace ctrl::fpga
