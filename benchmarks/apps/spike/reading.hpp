// The tuples of spike detection.
#pragma once

#include <cstdint>

namespace bench {

struct Reading {
    uint32_t key;
    float value;
};

inline constexpr int spike_window = 16;

} // namespace bench
