// A kernel's text as OpenCL C 1.2 that means what the user's C means. It needs no device.
#pragma once

#include "common/device_source.hpp"

namespace ctrl::opencl {

// The source is `declarations`, then a kernel that defines threadId, threadCount and the
// parameters, and goes on with `line` and `body`. device/tile.cl says how a tile is made.
struct Translation {
    struct Parameter {
        std::string type, name;
    };

    // The prelude, then the user's types and helpers. CTRL_NARROW must be defined before it.
    std::string declarations;
    std::vector<Parameter> parameters; // in the prototype's order
    std::string line;
    // Without its braces, as work-group memory must stand in a kernel's outermost scope. Where the
    // user's returns, this one jumps to the label ctrl_done, with which it ends.
    std::string body;

    common::Names names;          // every name in the user's text
    bool takes_addresses = false; // see common::takes_tile_addresses
    int likely_rank = 1;
};

// An OPENCLGPU or FPGA kernel is in the dialect already, and keeps its keywords and functions.
// Throws CTRL_ERROR_COMPILE if the kernel needs doubles and the device has none.
Translation translate(const CtrlPrototype &prototype, const CtrlImplementation &implementation,
                      bool has_doubles);

// What every source begins with: device/language.cl and device/tile.cl, both behind guards.
std::string prelude();

} // namespace ctrl::opencl
