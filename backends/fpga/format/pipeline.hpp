// The shape of a kernel's circuit.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ctrl::fpga {

// X, Y and Z, as OpenCL counts them: X is the fastest.
using Axes = std::array<std::int64_t, 3>;

struct Pipeline {
    bool task = false;
    int lanes = 1;
    Axes group{}; // zeros if any work-group will do
    int units = 1;

    [[nodiscard]] bool has_group() const { return group != Axes{}; }
    [[nodiscard]] int width() const { return lanes * units; }
    bool operator==(const Pipeline &) const = default;
};

// Throws for what hardware refuses, though an emulator may not.
void check(const Pipeline &pipeline);

// "16x16x1", "16x16" or "64".
Axes parse_group(std::string_view text);

// The last of `rank` dimensions runs along X. This maps dimensions to axes, and axes to dimensions.
inline int mirrored(int index, int rank) {
    return index < rank ? rank - 1 - index : index;
}

inline Axes mirrored(const Axes &sizes, int rank) {
    return {sizes[mirrored(0, rank)], sizes[mirrored(1, rank)], sizes[mirrored(2, rank)]};
}

} // namespace ctrl::fpga
