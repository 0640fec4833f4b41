// A program of tiny kernels, as each side is given it.
#pragma once

#include <cstdint>

namespace bench {

// Element i of tile t starts as t * tiny_tile_size + i.
constexpr int tiny_tile_size = 64;

// Each acts on every element of its tiles, modulo 2^32.
enum class TinyKernel : uint32_t {
    link,    // a = 5 a + c + value; b += a
    blend,   // a = 3 a + (b ^ c) + value
    absorb,  // a = 7 a + (b >> 3) + value
    scramble // a = 9 (a ^ a >> 7) + value
};

struct TinyLaunch {
    TinyKernel kernel;
    uint32_t value;
    uint32_t a, b, c; // the numbers of three different tiles
};

} // namespace bench
