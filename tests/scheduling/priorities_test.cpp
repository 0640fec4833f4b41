// The order in which ready launches run. The kernels call closures, so they run on the CPU and on
// the mock that has one compute lane.
#include "conformance/fixture.hpp"

#include <climits>

#define CLOSURE_KERNEL(name)                                                                \
    CTRL_KERNEL_PROTO(name, 1, GENERIC, 3, INVAL, uintptr_t, action, INVAL, int, times, IO, \
                      HitTile_uint32_t, tile);                                              \
    CTRL_KERNEL(name, GENERIC, uintptr_t action, int times, KHitTile_uint32_t tile, {       \
        for (int i = 0; i < times; i++)                                                     \
            (*reinterpret_cast<ActionPointer>(action))();                                   \
        hit(tile, threadId.x)++;                                                            \
    })
CLOSURE_KERNEL(call);
CLOSURE_KERNEL(mock_binary_a);
CLOSURE_KERNEL(mock_binary_b);

CTRL_KERNEL_PROTO(call_once, 1, CPULIB, 2, INVAL, uintptr_t, action, IO, HitTile_uint32_t, tile);
CTRL_KERNEL_ACCESS(call_once, tile, CTRL_BLOCK);
CTRL_KERNEL(call_once, CPULIB, uintptr_t action, KHitTile_uint32_t tile, {
    (*reinterpret_cast<ActionPointer>(action))();
    for (int64_t i = 0; i < threadCount.x; i++)
        hit(tile, i)++;
});

namespace ctrl::test {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr int workers = 3;
const bool configured = setenv("CTRL_THREADS", std::to_string(workers).c_str(), 1) == 0;

class Priorities : public Conformance {
  protected:
    Tile cell() { return make(hitNewShapeSize(1), 0); }
    uintptr_t closure(Action action) {
        return reinterpret_cast<uintptr_t>(task(std::move(action)));
    }
    uintptr_t note(int name) {
        return closure([this, name] {
            const std::lock_guard lock(mutex_);
            order_.push_back(name);
            noted_.notify_all();
        });
    }
    // One that is on the device, so that a launch on it is ready at once.
    Tile resident_cell() {
        const Tile tile = cell();
        Ctrl_MoveTo(ctrl, tile);
        Ctrl_GlobalSync(ctrl);
        return tile;
    }
    std::vector<Tile> resident_cells(int count) {
        std::vector<Tile> tiles(count);
        std::ranges::generate(tiles, [&] { return resident_cell(); });
        return tiles;
    }

    // Keeps the whole device busy with launches that nothing can overtake.
    void occupy() {
        for (const Tile &tile : resident_cells(on_mock() ? 1 : workers)) {
            Signal &begun = signal(), &release = signal();
            releases_.push_back(&release);
            const uintptr_t gate = closure([&] {
                begun.set();
                EXPECT_TRUE(release.wait());
            });
            Ctrl_LaunchWithPriority(ctrl, INT_MAX, call, Ctrl_Threads(1), gate, 1, tile);
            ASSERT_TRUE(begun.wait());
        }
    }

    // Frees one worker, and returns the order in which it ran so many notes.
    std::vector<int> order_of(std::size_t count) {
        releases_.front()->set();
        std::unique_lock lock(mutex_);
        noted_.wait_for(lock, patience, [&] { return order_.size() == count; });
        return order_;
    }

    void TearDown() override {
        Ctrl_SetSchedule(ctrl, CTRL_SCHEDULE_AFFINITY);
        Conformance::TearDown();
    }

    std::vector<int> order_of_binaries(int urgent_launch);

  private:
    std::vector<Signal *> releases_;
    std::mutex mutex_;
    std::condition_variable noted_;
    std::vector<int> order_; // under mutex_
};

INSTANTIATE_TEST_SUITE_P(, Priorities,
                         testing::Values(Target{"cpu", CTRL_POLICY_ASYNC},
                                         Target{"mock:1", CTRL_POLICY_ASYNC}),
                         testing::PrintToStringParamName());

TEST_P(Priorities, TheMostUrgentRunsFirstAndEqualsInOrder) {
    const std::array priorities{0, -7, 3, INT_MIN, 0, 1000000, 3, -1};
    const std::vector<Tile> tiles = resident_cells(priorities.size());
    occupy();
    for (int i = 0; i < std::ssize(priorities); i++)
        EXPECT_OK(Ctrl_LaunchWithPriority(ctrl, priorities.at(i), call, Ctrl_Threads(1), note(i), 1,
                                          tiles[i]));
    EXPECT_THAT(order_of(8), ElementsAre(5, 2, 6, 0, 4, 7, 1, 3));
}

TEST_P(Priorities, ControllersShareADeviceAndALaunchOverridesItsController) {
    const std::vector<Tile> tiles = resident_cells(4);
    PCtrl other = open(device());
    EXPECT_OK(Ctrl_SetPriority(other, 2));
    occupy();
    Ctrl_Launch(ctrl, call, Ctrl_Threads(1), note(0), 1, tiles[0]);
    Ctrl_LaunchWithPriority(other, -1, call, Ctrl_Threads(1), note(1), 1, tiles[1]);
    Ctrl_Launch(other, call, Ctrl_Threads(1), note(2), 1, tiles[2]);
    Ctrl_LaunchWithPriority(ctrl, 3, call, Ctrl_Threads(1), note(3), 1, tiles[3]);
    EXPECT_THAT(order_of(4), ElementsAre(3, 2, 0, 1));
}

TEST_P(Priorities, SpansNest) {
    const std::vector<Tile> tiles = resident_cells(4);
    occupy();
    Ctrl_Launch(ctrl, call, Ctrl_Threads(1), note(0), 1, tiles[0]);
    ctrl_priority_begin(2);
    Ctrl_LaunchWithPriority(ctrl, 1, call, Ctrl_Threads(1), note(1), 1, tiles[1]);
    ctrl_priority_end(Ctrl_Launch(ctrl, call, Ctrl_Threads(1), note(2), 1, tiles[2]));
    Ctrl_Launch(ctrl, call, Ctrl_Threads(1), note(3), 1, tiles[3]);
    EXPECT_THAT(order_of(4), ElementsAre(2, 1, 0, 3));
}

TEST_P(Priorities, WhatAnUrgentLaunchWaitsForInheritsItsPriority) {
    const std::vector<Tile> tiles = resident_cells(3);
    occupy();
    Ctrl_LaunchWithPriority(ctrl, 1, call, Ctrl_Threads(1), note(0), 1, tiles[0]);
    Ctrl_Launch(ctrl, call, Ctrl_Threads(1), note(1), 1, tiles[1]);
    Ctrl_LaunchWithPriority(ctrl, -5, call, Ctrl_Threads(1), note(2), 1, tiles[2]);
    Ctrl_Launch(ctrl, call, Ctrl_Threads(1), note(3), 1, tiles[2]);
    Ctrl_LaunchWithPriority(ctrl, 2, call, Ctrl_Threads(1), note(4), 1, tiles[2]);
    EXPECT_THAT(order_of(5), ElementsAre(2, 3, 4, 0, 1));
}

// Its threads are slow until the urgent launch has run, and were fast in the launch before.
TEST_P(Priorities, AnUrgentLaunchOvertakesALongOneThatHasBegun) {
    constexpr int threads = 200'000;
    const Tile many = make(hitNewShapeSize(threads)), few = resident_cell();
    std::atomic<int> slow_threads = 0;
    std::atomic<bool> overtaken = false;
    Signal &begun = signal();
    const uintptr_t crawl = closure([&] {
        if (overtaken)
            return;
        if (++slow_threads > 100)
            begun.set();
        std::this_thread::sleep_for(std::chrono::microseconds(10));
    });
    Ctrl_LaunchWithPriority(ctrl, -1, call, Ctrl_Threads(threads), crawl, 0, many);
    Ctrl_GlobalSync(ctrl);
    Ctrl_LaunchWithPriority(ctrl, -1, call, Ctrl_Threads(threads), crawl, 2, many);
    ASSERT_TRUE(begun.wait());
    Ctrl_Launch(ctrl, call, Ctrl_Threads(1), closure([&] { overtaken = true; }), 1, few);
    Ctrl_GlobalSync(ctrl);
    EXPECT_LT(slow_threads, threads / 16);
    EXPECT_THAT(values(many), Each(2));
}

// An urgent launch ends only once many more are waiting.
TEST_P(Priorities, AStreamOfUrgentLaunchesStarvesNothing) {
    constexpr int backlog = 64, threads = 4096;
    const std::vector<Tile> tiles = resident_cells(backlog);
    const Tile background = make(hitNewShapeSize(threads));
    std::atomic<int> issued = 0, begun = 0, background_threads = 0;
    std::atomic<bool> stop = false;
    const uintptr_t urgent = closure([&] {
        for (const int mine = ++begun; issued < mine + backlog && !stop;)
            std::this_thread::yield();
    });
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (background_threads < threads && std::chrono::steady_clock::now() < deadline) {
        if (issued > begun + 2 * backlog) {
            std::this_thread::yield();
            continue;
        }
        Ctrl_LaunchWithPriority(ctrl, 1, call, Ctrl_Threads(1), urgent, 1, tiles[issued % backlog]);
        if (++issued == backlog)
            Ctrl_Launch(ctrl, call, Ctrl_Threads(threads), closure([&] { background_threads++; }),
                        1, background);
    }
    EXPECT_EQ(background_threads, threads);
    stop = true;
    Ctrl_GlobalSync(ctrl);
}

// Launches of the binaries a, b, a, b, a, b, while b is loaded.
std::vector<int> Priorities::order_of_binaries(int urgent_launch) {
    const std::vector<Tile> tiles = resident_cells(6);
    Ctrl_Launch(ctrl, mock_binary_b, Ctrl_Threads(1), 0, 0, tiles[0]);
    occupy();
    for (int i = 0; i < 6; i++) {
        Ctrl_SetPriority(ctrl, i == urgent_launch);
        if (i % 2 == 0)
            Ctrl_Launch(ctrl, mock_binary_a, Ctrl_Threads(1), note(i), 1, tiles[i]);
        else
            Ctrl_Launch(ctrl, mock_binary_b, Ctrl_Threads(1), note(i), 1, tiles[i]);
    }
    return order_of(6);
}

class Binaries : public Priorities {};
INSTANTIATE_TEST_SUITE_P(, Binaries, testing::Values(Target{"mock:1", CTRL_POLICY_ASYNC}),
                         testing::PrintToStringParamName());

TEST_P(Binaries, TiesGoToTheOneThatIsLoaded) {
    EXPECT_THAT(order_of_binaries(-1), ElementsAre(1, 3, 5, 0, 2, 4));
}

TEST_P(Binaries, UrgencyIsWorthAReload) {
    EXPECT_THAT(order_of_binaries(2), ElementsAre(2, 0, 4, 1, 3, 5));
}

TEST_P(Binaries, FirstComeIgnoresThem) {
    EXPECT_OK(Ctrl_SetSchedule(ctrl, CTRL_SCHEDULE_FIRST_COME));
    EXPECT_THAT(order_of_binaries(-1), ElementsAre(0, 1, 2, 3, 4, 5));
}

class Libraries : public Priorities {};
INSTANTIATE_TEST_SUITE_P(, Libraries, testing::Values(Target{"mock:3", CTRL_POLICY_ASYNC}),
                         testing::PrintToStringParamName());

TEST_P(Libraries, AreOvertakenBetweenViews) {
    constexpr int threads = 100'003;
    const Tile many = make(hitNewShapeSize(threads), 0), few = resident_cell();
    Signal &begun = signal(), &issued = signal();
    std::atomic<int> pieces = 0, before_urgent = 0;
    const uintptr_t piece = closure([&] {
        pieces++;
        begun.set();
        EXPECT_TRUE(issued.wait());
    });
    Ctrl_LaunchWithPriority(ctrl, -1, call_once, Ctrl_Threads(threads), piece, many);
    ASSERT_TRUE(begun.wait());
    Ctrl_Launch(ctrl, call, Ctrl_Threads(1), closure([&] { before_urgent = +pieces; }), 1, few);
    issued.set();
    EXPECT_EQ(values(many), sequence(threads, 1));
    Ctrl_GlobalSync(ctrl);
    EXPECT_LT(before_urgent, pieces);
}

TEST_P(Priorities, ANullControllerIsRefused) {
    EXPECT_ERROR(Ctrl_SetPriority(nullptr, 1), CTRL_ERROR_INVALID, "controller is NULL");
}

// On every device: launches of any shape, in slices, run each thread once.
ASYNC_CONFORMANCE_SUITE(Slices);

TEST_P(Slices, RunEachThreadOnce) {
    EXPECT_OK(Ctrl_SetPriority(ctrl, -1));
    // Just enough to be sliced on this device.
    const std::int64_t n = std::int64_t{info().units} * (info().emulator ? 3 : 12);
    for (const HitShape &shape :
         {hitNewShapeSize(n * 1001), hitNewShapeSize(2, n * 601), hitNewShapeSize(n * 5, 2, 131)}) {
        const Tile from = make(shape, 1), to = make(shape, 1);
        EXPECT_OK(blend(ctrl, from, to));
        Values expected = values(from);
        for (std::uint32_t &value : expected)
            value *= 4;
        EXPECT_TRUE(values(to) == expected) << "at rank " << shape.rank;
    }
}

} // namespace
} // namespace ctrl::test
