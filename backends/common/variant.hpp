// What a kernel's compilation may assume of its launches, and what those need beside their tiles.
#pragma once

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

bool is_empty(const CtrlView &view);

// The bytes to which the threads outside the space write: one element of any tile, or the whole of
// any written tile if the kernel takes addresses.
std::size_t sink_size(std::span<const CtrlParameter> parameters, const backend::Launch &launch,
                      bool takes_addresses);

} // namespace ctrl::common
