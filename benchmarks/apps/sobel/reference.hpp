// Sobel as a serial program, to check the others against.
#pragma once

#include "frame.hpp"

#include <string>

namespace bench {

// Describes the first pixel of `out` that is not the filtered `in`; empty if there is none. A
// negative threshold stands for none.
std::string sobel_mismatch(PlaneSize size, const uint8_t *in, const uint8_t *out, int threshold);

} // namespace bench
