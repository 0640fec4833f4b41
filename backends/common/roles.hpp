#pragma once

#include <ctrl/descriptor.h>

#include <array>
#include <string_view>

namespace ctrl::common {

// As a prototype spells them, in the order of CtrlRole.
inline constexpr auto role_names = std::to_array<std::string_view>(
    {"INVAL", "IN", "OUT", "IO", "REDUCE_SUM", "REDUCE_MIN", "REDUCE_MAX"});
static_assert(role_names.size() == CTRL_ROLE_REDUCE_MAX + 1);

} // namespace ctrl::common
