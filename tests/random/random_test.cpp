// Random programs must give what a serial run gives. CTRL_TEST_SEED is the first seed, and
// CTRL_TEST_COUNT the number of programs of each profile.
#include "random/program.hpp"
#include "support/devices.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

namespace ctrl::test {
namespace {

// ThreadSanitizer makes a program many times slower, and needs no wrong value to find a race.
#ifdef __SANITIZE_THREAD__
constexpr std::uint64_t thinning = 5;
#else
constexpr std::uint64_t thinning = 1;
#endif

std::uint64_t setting(const char *name, std::uint64_t fallback) {
    const char *text = std::getenv(name);
    return text ? std::stoull(text) : fallback;
}

void run_programs(const Profile &profile, std::uint64_t usual_count) {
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

TEST(RandomPrograms, SmallTiles) {
    run_programs({.steps = 150, .elements = 100, .steps_per_wait = 8}, 150);
}

TEST(RandomPrograms, DeepQueues) {
    run_programs({.steps = 600, .elements = 400, .steps_per_wait = 150}, 30);
}

TEST(RandomPrograms, FailingTasks) {
    run_programs({.steps = 200, .elements = 100, .steps_per_wait = 8, .failures = true}, 80);
}

// Large enough to be spread over the cores, and to be staged or pinned.
TEST(RandomPrograms, LargeTiles) {
    run_programs({.steps = 60, .elements = 150'000, .steps_per_wait = 10}, 30);
}

// Long enough that a controller reuses its requests.
TEST(RandomPrograms, LongRuns) {
    run_programs({.steps = 50'000, .elements = 16, .steps_per_wait = 20'000}, 1);
}

} // namespace
} // namespace ctrl::test
