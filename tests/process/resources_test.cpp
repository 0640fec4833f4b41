// How the runtime uses the machine's cores and memory.
#include "process/backends.hpp"

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <sched.h>
#include <set>
#include <sys/mman.h>
#include <thread>

namespace ctrl::test {
namespace {

void work(PCtrl ctrl) {
    const Tile tile = new_tile(1 << 20);
    const TileAction look = [](const Tile &) {};
    count_up(ctrl, tile, 0);
    blend(ctrl, tile, tile);
    Ctrl_HostTask(ctrl, act_in, tile, &look);
    Ctrl_GlobalSync(ctrl);
    REQUIRE(hit(tile, 1'000'000) == 4'000'000);
}

BACKEND_SUITE(Confined);

TEST_P(Confined, ThreadsFitTheAffinityMask) {
    if (std::thread::hardware_concurrency() < 2)
        GTEST_SKIP() << "there is only one core";
    expect_success([] {
        cpu_set_t confined;
        CPU_ZERO(&confined);
        CPU_SET(sched_getcpu(), &confined);
        const auto threads = [] {
            std::set<int> ids;
            for (const auto &entry : std::filesystem::directory_iterator("/proc/self/task"))
                ids.insert(std::stoi(entry.path().filename()));
            return ids;
        };
        // A sanitizer has a thread of its own.
        const std::set<int> earlier = threads();
        for (const int id : earlier)
            REQUIRE(sched_setaffinity(id, sizeof confined, &confined) == 0);

        PCtrl ctrl = open_async("cpu");
        REQUIRE(Ctrl_Device(ctrl).units == 1);
        work(ctrl);
        work(open());
        for (const int id : threads()) {
            cpu_set_t mask;
            if (!earlier.contains(id) && sched_getaffinity(id, sizeof mask, &mask) == 0)
                REQUIRE(CPU_EQUAL(&mask, &confined));
        }
    });
}

// The chain is issued faster than it runs, so it never runs dry.
TEST(Threads, GiveAReadyRequestItsTurnBesideAnEndlessChain) {
    expect_success([] {
        setenv("CTRL_THREADS", "1", 1);
        PCtrl ctrl = open_async("cpu");
        const Tile chain = new_tile(1 << 16), lone = new_tile(1);
        const auto feed = [&] {
            for (int i = 0; i < 100; i++)
                blend(ctrl, chain, chain);
        };
        feed();
        count_up(ctrl, lone, 7);
        for (int round = 0; !Ctrl_TestTile(ctrl, lone); round++) {
            REQUIRE(round < 400);
            feed();
        }
        REQUIRE(hit(lone, 0) == 7);
        std::_Exit(0);
    });
}

TEST(Threads, LeaveTheCallersAffinityAlone) {
    expect_success([] {
        cpu_set_t before;
        cpu_set_t after;
        sched_getaffinity(0, sizeof before, &before);
        work(Ctrl_Open("cpu", CTRL_POLICY_SYNC));
        sched_getaffinity(0, sizeof after, &after);
        REQUIRE(CPU_EQUAL(&before, &after));
    });
}

// Threads may spin for a moment after their last work, so one quiet spell among several will do.
bool falls_quiet() {
    for (int spell = 0; spell < 20; spell++) {
        const std::clock_t before = std::clock();
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        if (std::clock() - before < CLOCKS_PER_SEC / 500)
            return true;
    }
    return false;
}

TEST(Threads, UseNoProcessorTimeWhenIdle) {
    expect_success([] {
        work(open_async("cpu"));
        work(open_async("mock:0"));
        REQUIRE(falls_quiet());
    });
}

TEST(Threads, UseNoProcessorTimeWhileAHostTaskBlocks) {
    expect_success([] {
        PCtrl ctrl = open_async("mock:0");
        const Tile tile = new_tile(3);
        const TileAction block = [](const Tile &) { REQUIRE(falls_quiet()); };
        Ctrl_HostTask(ctrl, act_io, tile, &block);
        blend(ctrl, tile, tile);
        Ctrl_GlobalSync(ctrl);
    });
}

TEST(Memory, OfTheHostIsNotTouchedForAScratchTile) {
    expect_success([] {
        constexpr std::size_t bytes = 16 << 20;
        PCtrl ctrl = open_async("mock:0");
        const Tile scratch = new_tile(bytes / sizeof(std::uint32_t));
        const Tile sum = new_tile(1);
        count_up(ctrl, scratch, 0, {4, 1, 1, 1});
        add_up(ctrl, scratch, sum);
        REQUIRE(hit(sum, 0) == 6);

        const std::size_t page = getpagesize();
        std::vector<unsigned char> resident(bytes / page);
        const std::uintptr_t first_page = reinterpret_cast<std::uintptr_t>(scratch.data) / page;
        REQUIRE(mincore(reinterpret_cast<void *>(first_page * page), bytes, resident.data()) == 0);
        REQUIRE(std::ranges::none_of(resident, [](unsigned char flags) { return flags & 1; }));
    });
}

} // namespace
} // namespace ctrl::test
