// How much a seeded suite runs.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace ctrl::test {

// ThreadSanitizer makes a program many times slower, and needs no wrong value to find a race.
#ifdef __SANITIZE_THREAD__
inline constexpr std::uint64_t thinning = 5;
#else
inline constexpr std::uint64_t thinning = 1;
#endif

inline std::uint64_t setting(const char *name, std::uint64_t fallback) {
    const char *text = std::getenv(name);
    return text ? std::stoull(text) : fallback;
}

} // namespace ctrl::test
