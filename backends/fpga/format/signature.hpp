// Whether a binary is the one that a device and a prototype need. Each check throws if not.
#pragma once

#include "fpga/format/image.hpp"
#include "fpga/format/manifest.hpp"

namespace ctrl::fpga {

// What a device says of itself.
struct BoardIdentity {
    Vendor vendor = Vendor::intel;
    std::string name; // CL_DEVICE_NAME
    bool emulator = false;
};

// The name that the vendor's compiler takes for the board; empty if the device gives none.
std::string board_name(const BoardIdentity &board);

void check_board(const Image &image, const BoardIdentity &board);

// The compiled entry point takes the arguments that its record lists.
void check_entry(const KernelRecord &record, const Image &image);

// Roles, types and sizes agree. Names need not.
void check_prototype(const KernelRecord &record, const CtrlPrototype &prototype);

// The record of a native kernel, which takes each value, and a plain pointer for each tile.
KernelRecord native_record(const ImageKernel &kernel, const Pipeline &named,
                           const CtrlPrototype &prototype);

ParameterRecord record_of(const CtrlParameter &parameter);

// "IN HitTile_float a", "INVAL int n".
std::string to_string(const ParameterRecord &parameter);

} // namespace ctrl::fpga
