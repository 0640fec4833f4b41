// Runs a profile's programs in a test. CTRL_TEST_SEED is the first seed, and CTRL_TEST_COUNT the
// number of programs of each profile.
#pragma once

#include "random/program.hpp"
#include "support/devices.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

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

inline void run_programs(const Profile &profile, std::uint64_t usual_count) {
    const std::vector<std::string> &devices = devices_under_test();
    Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
    const std::uint64_t first = setting("CTRL_TEST_SEED", 1);
    const std::uint64_t count = setting("CTRL_TEST_COUNT", (usual_count + thinning - 1) / thinning);
    // Each seed is shown first, since a crash or a sanitizer leaves no chance to name it.
    std::cout << testing::UnitTest::GetInstance()->current_test_info()->name() << ", seeds";
    for (std::uint64_t seed = first; seed < first + count; seed++) {
        std::cout << ' ' << seed << std::flush;
        const std::string failure = run_random_program(seed, profile, devices);
        ASSERT_TRUE(failure.empty())
            << "CTRL_TEST_SEED=" << seed << " CTRL_TEST_COUNT=1: " << failure;
    }
    std::cout << '\n';
}

} // namespace ctrl::test
