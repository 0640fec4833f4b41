// Gathers the user's part of a kernel's device source from its descriptors. The text is the same
// in every dialect; a backend puts its prelude before it and its entry point around it.
//
// The prelude defines the <stdint.h> types, CtrlIndex, the role_enum(), ctrl_offset, ctrl_scale
// and:
//   CTRL_DEVICE_TILE(HitTile_T, T)        declares HitTile_T, KHitTile_T and CtrlElement_HitTile_T
//   CTRL_DEVICE_FUNCTION                  stands before each helper
//   CTRL_DEVICE_ASSERT(condition, text)   a static assertion
//   CTRL_DEVICE_NULL                      the null pointer
#pragma once

#include "common/declared_names.hpp"
#include "support/parameters.hpp"

#include <ctrl/descriptor.h>

#include <span>

namespace ctrl::common {

// CTRL_ROLE_*, with the host's values.
std::string role_enum();

struct DeviceSource {
    // The types and helpers that the kernel names, directly or not, each under its own #line. Then
    // CTRL_DEVICE_PARAMETERS(VALUE, TILE, REDUCTION), which expands to one of VALUE(index, type),
    // TILE(index, HitTile_T, role) and REDUCTION(index, HitTile_T, role) for each parameter.
    std::string declarations;
    std::string parameters; // as the body names them, with a comma before each
    std::string body;       // with its braces
    std::string line;       // the #line directive of the body

    Names names;                  // every name in all of the above
    bool takes_addresses = false; // see takes_tile_addresses
    int likely_rank = 1;          // the last dimension of threadId that it names
};

// `reserved` are the words that the user's language allows as names and the dialect does not.
// Throws CTRL_ERROR_COMPILE if the kernel needs a type that a device cannot be given.
DeviceSource assemble(const CtrlPrototype &prototype, const CtrlImplementation &implementation,
                      std::span<const std::string_view> reserved);

} // namespace ctrl::common
