#pragma once

#include <cstdint>

namespace ctrl {

// Of a count that is not negative, by a size that is positive.
constexpr std::int64_t divide_up(std::int64_t count, std::int64_t size) {
    return count / size + (count % size != 0);
}

constexpr std::int64_t round_up(std::int64_t count, std::int64_t size) {
    return divide_up(count, size) * size;
}

} // namespace ctrl
