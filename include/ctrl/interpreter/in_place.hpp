// When a call lends a language's array to a device, instead of copying it.
#pragma once

#include <cstddef>

namespace ctrl::interpreter {

// Below this many bytes, a copy costs less than making a tile and showing its memory to the device.
inline constexpr std::size_t least_in_place = 256 << 10;

} // namespace ctrl::interpreter
