// Makes room on a device that is full.
#pragma once

#include "runtime/call.hpp"

namespace ctrl {

std::size_t bytes_of(std::span<Storage *const> tiles);

// Whether images of all these tiles could be on the device at once.
bool could_fit(const Device &device, std::span<Storage *const> tiles);

// Gives each tile an image on the device, at the cost of the images that were used longest ago.
// False if it had to wait, which releases the lock: the caller must look at its tiles afresh, and
// call again. Throws if there is no room even so.
[[nodiscard]] bool make_images(Call &call, Device &device, std::span<Storage *const> tiles);

using Storages = boost::container::small_vector<Storage *, 8>;

inline void add_once(Storages &list, Storage &tile) {
    if (std::ranges::find(list, &tile) == list.end())
        list.push_back(&tile);
}

// Each once.
template <class Operands>
Storages storages_of(const Operands &operands) {
    Storages all;
    for (const Operand &operand : operands)
        add_once(all, operand.storage());
    return all;
}

inline std::span<Storage *const> span_of(const Storages &tiles) {
    return {tiles.data(), tiles.size()};
}

} // namespace ctrl
