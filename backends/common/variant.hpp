// What a kernel's compilation may assume of its launches, and what those need beside their tiles.
#pragma once

#include "support/views.hpp"

#include <ctrl/backend.hpp>

namespace ctrl::common {

struct Variant {
    int rank = 1;
    bool dense = true;    // every tile's innermost stride is 1
    bool narrow = true;   // every offset and thread index fits an int
    bool distinct = true; // no tile that is written overlaps another argument

    static constexpr int count = 3 * 8;
    [[nodiscard]] int index() const { return (rank - 1) * 8 + dense * 4 + narrow * 2 + distinct; }
};

Variant variant_for(std::span<const CtrlParameter> parameters, const backend::Launch &launch,
                    int rank);

// In bytes, of a launch's tile in its buffer. It is negative if the buffer holds only a later part.
inline std::int64_t offset_in(const backend::Buffer &buffer, const CtrlTile &tile) {
    return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(tile.data) -
                                     reinterpret_cast<std::uintptr_t>(buffer.address()));
}

// The offsets of the first and the last of a tile's elements that lie in its buffer.
struct Held {
    std::int64_t first = 0, last = 0;
};

// Nothing if the buffer holds no element.
std::optional<Held> held_in(const backend::Buffer &buffer, const CtrlTile &tile,
                            std::size_t element);

// The bytes to which the threads outside the space write: one element of any tile, or the whole of
// any written tile if the kernel takes addresses.
std::size_t sink_size(std::span<const CtrlParameter> parameters, const backend::Launch &launch,
                      bool takes_addresses);

} // namespace ctrl::common
