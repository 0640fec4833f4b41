// What must overlap, and what must not wait. A test fails if one side of a rendezvous never comes.
#include "conformance/fixture.hpp"

#include <thread>

namespace {

// Counts this side in, and waits for the other.
bool meet(std::uintptr_t place) {
    auto &arrived = *reinterpret_cast<std::atomic<int> *>(place);
    const auto deadline = std::chrono::steady_clock::now() + ctrl::test::patience;
    arrived++;
    while (arrived < 2 && std::chrono::steady_clock::now() < deadline)
        std::this_thread::yield();
    return arrived >= 2;
}

} // namespace

CTRL_KERNEL_PROTO(rendezvous, 1, CPU, 2, INVAL, uintptr_t, place, OUT, HitTile_uint32_t, met);
CTRL_KERNEL(rendezvous, CPU, uintptr_t place, KHitTile_uint32_t met,
            { hit(met, 0) = meet(place); });

namespace ctrl::test {
namespace {

// The thread of an accelerator that computes on the host's cores sleeps while a kernel runs, so one
// that is issued meanwhile starts after it.
bool starts_kernels_beside_others(const CtrlDeviceInfo &info) {
    return info.units > 1 && (!info.shares_host_memory || std::string_view(info.name) == "cpu");
}

ASYNC_CONFORMANCE_SUITE(Concurrency);

TEST_P(Concurrency, IssuingDoesNotWait) {
    const Tile tile = make(hitNewShapeSize(3), 1);
    const Tile copy = make(hitNewShapeSize(3));
    Signal &release = hold(tile);
    Ctrl_MoveTo(ctrl, tile);
    blend(ctrl, tile, tile);
    assign(ctrl, tile, copy);
    Ctrl_MoveFrom(ctrl, tile);
    Ctrl_HostTask(ctrl, act_in, tile, task([](const Tile &in) { EXPECT_EQ(hit(in, 0), 4U); }));
    Ctrl_Discard(ctrl, tile);
    EXPECT_FALSE(Ctrl_TestTile(ctrl, copy));
    release.set();
    EXPECT_EQ(values(copy), (Values{4, 8, 12}));
}

TEST_P(Concurrency, FreeingDoesNotWaitForAnotherFreedTile) {
    const Tile held = Ctrl_Alloc(ctrl, uint32_t, hitNewShapeSize(1));
    Signal &release = hold(held);
    Ctrl_Free(ctrl, held);
    for (int i = 0; i < 80; i++) {
        const Tile large = Ctrl_Alloc(ctrl, uint32_t, hitNewShapeSize(1 << 20));
        Signal &done = hold(large);
        EXPECT_OK(Ctrl_Free(ctrl, large));
        done.set();
    }
    release.set();
}

// Enough of each that the tracker summarises its history.
TEST_P(Concurrency, ColumnsFollowRowsThatAreStillPending) {
    constexpr int side = 600;
    const Tile grid = make(hitNewShapeSize(side, side));
    Signal &release = hold(grid);
    for (int i = 0; i < side; i++)
        count_up(ctrl, Ctrl_Select(uint32_t, grid, hitShape((i, i), (0, side - 1))), i * side);
    for (int j = 0; j < side; j++) {
        const Tile column = Ctrl_Select(uint32_t, grid, hitShape((0, side - 1), (j, j)));
        blend(ctrl, column, column);
    }
    release.set();
    Values expected = sequence(side * side, 0);
    for (std::uint32_t &value : expected)
        value *= 4;
    EXPECT_EQ(values(grid), expected);
}

TEST_P(Concurrency, RequestsRunWithNoLaterCall) {
    const Tile tile = make(hitNewShapeSize(3), 1);
    Signal &done = signal();
    blend(ctrl, tile, tile);
    Ctrl_HostTask(ctrl, act_in, tile, task([&](const Tile &) { done.set(); }));
    EXPECT_TRUE(done.wait());
}

TEST_P(Concurrency, ALaunchPassesAnEarlierOneThatIsHeldBack) {
    const Tile held = make(hitNewShapeSize(3), 1);
    const Tile free = make(hitNewShapeSize(3), 1);
    Signal &release = hold(held);
    blend(ctrl, held, held);
    blend(ctrl, free, free);
    EXPECT_EQ(values(free), (Values{4, 8, 12}));
    release.set();
    EXPECT_EQ(values(held), (Values{4, 8, 12}));
}

TEST_P(Concurrency, DisjointViewsDoNotWaitForEachOther) {
    const std::array<std::array<HitShape, 2>, 3> splits{
        {{hitShape((0, 1), (0, 3)), hitShape((2, 3), (0, 3))},
         {hitShape((0, 3), (0, 1)), hitShape((0, 3), (2, 3))},
         {hitShape((0, 3), (0, 3, 2)), hitShape((0, 3), (1, 3, 2))}}};
    for (const auto &[first, second] : splits) {
        const Tile tile = make(hitNewShapeSize(4, 4));
        const Tile held = Ctrl_Select(uint32_t, tile, first);
        const Tile free = Ctrl_Select(uint32_t, tile, second);
        Signal &release = hold(held);
        count_up(ctrl, held, 100);
        count_up(ctrl, free, 1);
        Ctrl_WaitTile(ctrl, free);
        EXPECT_EQ(raw_values(free), sequence(8, 1));
        release.set();
        EXPECT_EQ(values(held), sequence(8, 100));
        EXPECT_EQ(values(free), sequence(8, 1));
    }
}

TEST_P(Concurrency, ReadersDoNotWaitForEachOther) {
    const Tile tile = make(hitNewShapeSize(3), 1);
    const Tile copy = make(hitNewShapeSize(3));
    Signal &release = signal();
    Ctrl_HostTask(ctrl, act_in, tile, task([&](const Tile &) { EXPECT_TRUE(release.wait()); }));
    assign(ctrl, tile, copy);
    EXPECT_EQ(values(copy), sequence(3, 1));
    EXPECT_EQ(values(tile), sequence(3, 1));
    Ctrl_ReadTile(ctrl, tile);
    release.set();
}

TEST_P(Concurrency, AnEmptyLaunchKeepsItsOrdering) {
    const Tile held = make(hitNewShapeSize(3));
    const Tile out = make(hitNewShapeSize(3), 1);
    Signal &release = hold(held);
    assign(ctrl, held, out, {0, 1, 1, 1});
    EXPECT_FALSE(Ctrl_TestTile(ctrl, out));
    release.set();
    EXPECT_EQ(values(out), sequence(3, 1));
}

TEST_P(Concurrency, AnEmptyTileKeepsItsOrdering) {
    const Tile empty = make(hitNewShapeSize(0));
    const Tile sum = make(hitNewShapeSize(1), 1);
    Signal &release = hold(empty);
    add_up(ctrl, empty, sum);
    // Waiting longer could only make a missing order more evident.
    for (int i = 0; i < 10; i++) {
        ASSERT_FALSE(Ctrl_TestTile(ctrl, sum));
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    release.set();
    EXPECT_EQ(hit(sum, 0), 0U);
}

TEST_P(Concurrency, HostLanesRunSideBySideWhateverTheCores) {
    constexpr int lanes = 40;
    std::atomic<int> arrived = 0;
    Signal &all = signal();
    const Action *arrive = task([&] {
        if (++arrived == lanes)
            all.set();
        EXPECT_TRUE(all.wait());
    });
    for (int lane = 0; lane < lanes; lane++)
        Ctrl_HostTaskOn(ctrl, lane, act, arrive);
    Ctrl_GlobalSync(ctrl);
    EXPECT_EQ(arrived, lanes);
}

TEST_P(Concurrency, ASyncWaitsForItsOwnControllerAlone) {
    Signal &release = signal();
    Ctrl_HostTask(ctrl, act, task([&] { EXPECT_TRUE(release.wait()); }));
    PCtrl other = open(device());
    bool ran = false;
    count_up(other, make(hitNewShapeSize(3)), 1);
    Ctrl_HostTask(other, act, task([&] { ran = true; }));
    Ctrl_GlobalSync(other);
    EXPECT_TRUE(ran);
    release.set();
}

TEST_P(Concurrency, KernelsOnDisjointViewsRunAtOnce) {
    if (!starts_kernels_beside_others(info()))
        GTEST_SKIP() << device() << " may run one kernel at a time";
    std::atomic<int> arrived = 0;
    const auto place = reinterpret_cast<std::uintptr_t>(&arrived);
    const Tile met = make(hitNewShapeSize(2));
    for (int i = 0; i < 2; i++) {
        const Tile mine = Ctrl_Select(uint32_t, met, hitShape((i, i)));
        LAUNCH_OR_SKIP(ctrl, rendezvous, Ctrl_Threads(1), place, mine);
    }
    EXPECT_EQ(values(met), (Values{1, 1}));
}

TEST_P(Concurrency, AHostTaskRunsBesideAKernel) {
    std::atomic<int> arrived = 0;
    const auto place = reinterpret_cast<std::uintptr_t>(&arrived);
    const Tile met = make(hitNewShapeSize(1));
    LAUNCH_OR_SKIP(ctrl, rendezvous, Ctrl_Threads(1), place, met);
    Ctrl_HostTask(ctrl, act, task([place] { EXPECT_TRUE(meet(place)); }));
    Ctrl_GlobalSync(ctrl);
    EXPECT_EQ(hit(met, 0), 1U);
}

CONFORMANCE_SUITE(TwoThreads);

// Only so can two kernels be in flight under the sync policy. They meet where the device runs the
// host's code.
TEST_P(TwoThreads, WriteDisjointViewsAtOnceAndBothResultsSurvive) {
    const Tile tile = make(hitNewShapeSize(2, 500)), met = make(hitNewShapeSize(2));
    std::atomic<int> arrived = 0;
    const auto place = reinterpret_cast<std::uintptr_t>(&arrived);
    const auto write = [&](int i) {
        const Tile mine = Ctrl_Select(uint32_t, met, hitShape((i, i)));
        if (starts_kernels_beside_others(info()) &&
            Ctrl_Launch(ctrl, rendezvous, Ctrl_Threads(1), place, mine) != CTRL_ERROR_NO_KERNEL) {
            EXPECT_EQ(hitGet(mine, 0), 1U);
        }
        count_up(ctrl, Ctrl_Select(uint32_t, tile, hitShape((i, i), (0, 499))), 500 * i);
    };
    std::jthread other(write, 0);
    std::jthread(write, 1).join();
    other.join();
    EXPECT_EQ(values(tile), sequence(1000));
}

} // namespace
} // namespace ctrl::test
