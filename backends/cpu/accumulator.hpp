// The arithmetic of one reduction, for any element type.
#pragma once

#include <ctrl/descriptor.h>

#include <cstddef>

namespace ctrl {

struct Accumulator {
    explicit Accumulator(const CtrlParameter &parameter);

    // Sets `count` values to the identity.
    void (*clear)(std::byte *values, std::size_t count) = nullptr;

    // Combines at least one value, pairwise, into the first.
    void (*fold)(std::byte *values, std::size_t count) = nullptr;

    std::size_t size;
    std::size_t offset; // of the tile in the argument block
};

} // namespace ctrl
