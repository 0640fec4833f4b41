// Random programs must give what a serial run gives.
#include "random/runner.hpp"

namespace ctrl::test {
namespace {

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

TEST(RandomPrograms, Groups) {
    run_programs({.steps = 150, .elements = 200, .steps_per_wait = 12, .groups = true}, 40);
    run_programs({.steps = 150, .elements = 200, .steps_per_wait = 30, .groups = true, .rank = 2},
                 40);
}

// Large enough that a group's members pull pieces, and share by their paces.
TEST(RandomPrograms, GroupsWithLargeTiles) {
    run_programs(
        {.steps = 60, .elements = 100'000, .steps_per_wait = 20, .groups = true, .rank = 2}, 8);
}

TEST(RandomPrograms, Priorities) {
    run_programs(
        {.steps = 300, .elements = 200, .steps_per_wait = 60, .groups = true, .priorities = true},
        30);
    run_programs(
        {.steps = 60, .elements = 100'000, .steps_per_wait = 30, .priorities = true, .rank = 2}, 5);
}

// Runs of brief launches, which CUDA replays as graphs.
TEST(RandomPrograms, LaunchesAlone) {
    run_programs({.steps = 3000, .elements = 100, .steps_per_wait = 1000, .launches_only = true},
                 4);
}

// Long enough that a controller reuses its requests.
TEST(RandomPrograms, LongRuns) {
    run_programs({.steps = 50'000, .elements = 16, .steps_per_wait = 20'000}, 1);
}

} // namespace
} // namespace ctrl::test
