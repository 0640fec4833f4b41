// The kinds of random program that the suites and the soak run.
#pragma once

#include "random/program.hpp"

#include <array>

namespace ctrl::test {

// The CTRL_MEMORY_LIMIT under which a tight profile runs, and the elements that fit in it.
inline constexpr const char *tight_limit = " 16 KiB";
inline constexpr std::int64_t fits = (16 << 10) / sizeof(std::uint32_t);

struct Kind {
    const char *name;
    std::uint64_t in_suite; // how many programs
    std::uint64_t in_soak;  // of every 10,000
    Profile profile;
};

inline constexpr std::array<Kind, 14> kinds{{
    {"SmallTiles", 150, 4000, {.steps = 150, .elements = 100, .steps_per_wait = 8}},
    {"DeepQueues", 30, 400, {.steps = 600, .elements = 400, .steps_per_wait = 150}},
    {"FailingTasks",
     80,
     1500,
     {.steps = 200, .elements = 100, .steps_per_wait = 8, .failures = true}},
    // Large enough to be spread over the cores, and to be staged or pinned.
    {"LargeTiles", 30, 50, {.steps = 60, .elements = 150'000, .steps_per_wait = 10}},
    {"Groups", 40, 1200, {.steps = 150, .elements = 200, .steps_per_wait = 12, .groups = true}},
    {"GroupsWithMatrices",
     40,
     1200,
     {.steps = 150, .elements = 200, .steps_per_wait = 30, .groups = true, .rank = 2}},
    // Large enough that a group's members pull pieces, and share by their paces.
    {"GroupsWithLargeTiles",
     8,
     20,
     {.steps = 60, .elements = 100'000, .steps_per_wait = 20, .groups = true, .rank = 2}},
    {"Priorities",
     30,
     599,
     {.steps = 300, .elements = 200, .steps_per_wait = 60, .groups = true, .priorities = true}},
    {"PrioritiesWithLargeTiles",
     5,
     10,
     {.steps = 60, .elements = 100'000, .steps_per_wait = 30, .priorities = true, .rank = 2}},
    // Runs of brief launches, which CUDA replays as graphs.
    {"LaunchesAlone",
     4,
     20,
     {.steps = 3000, .elements = 100, .steps_per_wait = 1000, .launches_only = true}},
    // Long enough that a controller reuses its requests.
    {"LongRuns", 1, 1, {.steps = 50'000, .elements = 16, .steps_per_wait = 20'000}},
    {"Evicting",
     20,
     500,
     {.steps = 150, .elements = fits / 3, .steps_per_wait = 20, .tight = true}},
    {"Streaming", 15, 300, {.steps = 80, .elements = fits, .steps_per_wait = 15, .tight = true}},
    {"StreamingInGroups",
     15,
     200,
     {.steps = 80,
      .elements = fits,
      .steps_per_wait = 15,
      .groups = true,
      .tight = true,
      .priorities = true,
      .rank = 2}},
}};

} // namespace ctrl::test
