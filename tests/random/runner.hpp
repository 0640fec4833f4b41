// Runs a profile's programs in a test. CTRL_TEST_SEED is the first seed, and CTRL_TEST_COUNT the
// number of programs of each profile.
#pragma once

#include "random/profiles.hpp"
#include "support/devices.hpp"
#include "support/settings.hpp"

#include <gtest/gtest.h>

#include <iostream>

namespace ctrl::test {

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

inline void PrintTo(const Kind &kind, std::ostream *out) {
    *out << kind.name;
}

inline std::vector<Kind> kinds_that_are(bool tight) {
    std::vector<Kind> chosen(kinds.begin(), kinds.end());
    std::erase_if(chosen, [=](const Kind &kind) { return kind.profile.tight != tight; });
    return chosen;
}

} // namespace ctrl::test

// A test for each kind that needs a memory limit, or for each that does not.
#define RANDOM_PROGRAM_SUITE(tight)                                                      \
    class RandomPrograms : public testing::TestWithParam<Kind> {};                       \
    TEST_P(RandomPrograms, MatchASerialRun) {                                            \
        run_programs(GetParam().profile, GetParam().in_suite);                           \
    }                                                                                    \
    INSTANTIATE_TEST_SUITE_P(, RandomPrograms, testing::ValuesIn(kinds_that_are(tight)), \
                             testing::PrintToStringParamName())
