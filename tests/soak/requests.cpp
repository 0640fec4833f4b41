// The threads meet after each round of steps, when nothing is in flight, and the memory is
// measured.
#include "random/program.hpp"
#include "soak/progress.hpp"
#include "soak/soak.hpp"
#include "support/devices.hpp"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <barrier>
#include <fstream>
#include <stdexcept>
#include <thread>

namespace ctrl::test {
namespace {

// The pages that the allocator merely keeps are given back first.
std::uint64_t resident_mebibytes() {
    malloc_trim(0);
    std::uint64_t mapped = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> mapped >> resident;
    return resident * getpagesize() >> 20;
}

} // namespace

void soak_requests(const Soak &soak) {
    const std::vector<std::string> &devices = devices_under_test();
    Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
    // Even a short soak has some rounds in each half.
    const auto steps =
        static_cast<int>(std::clamp<std::uint64_t>(soak.requests / soak.threads / 50, 20, 2500));
    // Every other thread only launches, which is many times faster, and so keeps its queue full.
    const std::array<Profile, 2> profiles{{{.steps = steps, .elements = 16, .steps_per_wait = 1000},
                                           {.steps = 16 * steps,
                                            .elements = 16,
                                            .steps_per_wait = 20'000,
                                            .rank = 1,
                                            .launches_only = true}}};

    Progress progress("requests", soak.requests);
    std::array<std::uint64_t, 2> peaks{}; // of the two halves
    std::atomic<std::uint64_t> issued = 0;
    std::atomic<bool> failed = false;
    bool goes_on = true;
    std::barrier round(static_cast<std::ptrdiff_t>(soak.threads), [&]() noexcept {
        goes_on = !failed;
        if (!goes_on)
            return;
        alarm(hang_seconds);
        const std::uint64_t resident = resident_mebibytes();
        std::uint64_t &peak = peaks.at(progress.done() > soak.requests / 2);
        peak = std::max(peak, resident);
        progress.add(issued.exchange(0), ", in " + std::to_string(resident) + " MiB");
        goes_on = progress.done() < soak.requests;
    });

    std::string first_failure;
    const auto issue = [&](std::uint64_t seed) {
        const std::string failure =
            run_random_program(seed, profiles.at(seed % 2), devices, [&](std::uint64_t tasks) {
                issued += tasks;
                round.arrive_and_wait();
                return goes_on;
            });
        if (failure.empty())
            return;
        if (!failed.exchange(true))
            first_failure = "the thread with seed " + std::to_string(seed) + ": " + failure;
        round.arrive_and_drop();
    };
    alarm(hang_seconds);
    std::vector<std::jthread> threads(soak.threads);
    for (std::uint64_t i = 0; i < soak.threads; i++)
        threads[i] = std::jthread(issue, soak.seed + i);
    threads.clear();

    if (failed)
        throw std::runtime_error(first_failure);
    const std::string summary = "at most " + std::to_string(peaks[0]) +
                                " MiB in the first half, and " + std::to_string(peaks[1]) +
                                " in the second";
    if (peaks[1] > peaks[0] + soak.growth)
        throw std::runtime_error("the memory grows: " + summary);
    std::printf("the memory is flat: %s\n", summary.c_str());
}

} // namespace ctrl::test
