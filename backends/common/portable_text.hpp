// Rewrites text that the host's preprocessor has expanded into text that a device's compiler takes.
#pragma once

#include "common/tokens.hpp"

#include <span>

namespace ctrl::common {

// - The host's guard in hit() becomes 0, and the branch that CTRL_CHECKED adds is dropped.
// - In hit(), though not in hitGet(), `view.last` becomes `view.last_data`: the two go through
//   different pointers, so each needs a bound of its own.
// - C's NULL becomes CTRL_DEVICE_NULL, and a long double literal a double one.
// - Each of the `reserved` words gets the prefix ctrl_name_.
Tokens portable_text(std::string_view text, std::span<const std::string_view> reserved);

// Whether portable text may reach a tile through a pointer, where no bound applies.
bool takes_tile_addresses(const Tokens &tokens);

} // namespace ctrl::common
