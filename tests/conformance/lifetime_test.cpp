// Freeing and destroying with work in flight, and the limits of memory and size.
#include "conformance/fixture.hpp"

#include <malloc.h>
#include <thread>
#include <utility>

namespace ctrl::test {
namespace {

CONFORMANCE_SUITE(Lifetime);

TEST_P(Lifetime, ATileMayBeFreedWithWorkInFlight) {
    const Tile sum = make(hitNewShapeSize(200));
    Values expected(200);
    for (int round = 0; round < 50; round++) {
        const Tile scratch = Ctrl_Alloc(ctrl, uint32_t, hitNewShapeSize(200));
        if (round % 2)
            count_up(ctrl, scratch, round);
        else
            store(scratch, sequence(200, round));
        blend(ctrl, scratch, sum);
        Ctrl_Free(ctrl, scratch);
        for (int i = 0; i < 200; i++)
            expected[i] = 3 * expected[i] + round + i;
    }
    EXPECT_EQ(values(sum), expected);
}

TEST_P(Lifetime, AControllerMayBeDestroyedWithWorkInFlightAndItsTilesLiveOn) {
    const Tile tile = make(hitNewShapeSize(3));
    int tasks = 0;
    for (int i = 0; i < 20; i++) {
        Ctrl_HostTask(ctrl, act_io, tile, task([&](const Tile &) { tasks++; }));
        count_up(ctrl, tile, i);
    }
    EXPECT_OK(Ctrl_Destroy(std::exchange(ctrl, nullptr)));
    EXPECT_EQ(tasks, 20);
    blend(open("cpu"), tile, tile);
    EXPECT_EQ(values(tile), (Values{76, 80, 84}));
}

// More than the tracker lists one by one.
TEST_P(Lifetime, ATileFeedsManyReadersBeforeItIsOverwritten) {
    constexpr int readers = 700;
    const Tile source = make(hitNewShapeSize(1), 5), copies = make(hitNewShapeSize(readers));
    Signal &release = policy() == CTRL_POLICY_ASYNC ? hold(copies) : signal();
    for (int i = 0; i < readers; i++)
        assign(ctrl, source, Ctrl_Select(uint32_t, copies, hitShape((i, i))));
    count_up(ctrl, source, 6);
    release.set();
    EXPECT_EQ(values(copies), Values(readers, 5));
}

TEST_P(Lifetime, FreedMemoryServesTilesOfOtherSizes) {
    if (info().memory > 64 << 20)
        GTEST_SKIP() << device() << " takes too long to fill";
    for (const std::uint64_t percent : {60, 45, 70, 60, 60}) {
        const Tile tile = hitNewTile(uint32_t, hitNewShapeSize(info().memory / 400 * percent));
        const Tile corner = Ctrl_Select(uint32_t, tile, hitShape((0, 2)));
        EXPECT_OK(count_up(ctrl, corner, 1));
        EXPECT_OK(Ctrl_Free(ctrl, tile));
    }
    EXPECT_OK(Ctrl_GlobalSync(ctrl));
}

ASYNC_CONFORMANCE_SUITE(QueuedLifetime);

// Such a request conflicts with nothing, but still refers to the tile.
TEST_P(QueuedLifetime, ATileOutlivesARequestOnAnEmptyViewOfIt) {
    const Tile tile = hitNewTile(uint32_t, hitNewShapeSize(8));
    const Tile sum = make(hitNewShapeSize(1), 1);
    Signal &release = hold(sum);
    add_up(ctrl, Ctrl_Select(uint32_t, tile, hitShape((3, 2))), sum);
    Ctrl_Free(ctrl, tile);
    // While any tile is poisoned, each request examines its own.
    PCtrl other = open("cpu", CTRL_POLICY_SYNC);
    const Tile poisoned = make(hitNewShapeSize(1));
    EXPECT_EQ(ATTEMPT(Ctrl_HostTask(other, spoil, poisoned)).status, CTRL_ERROR_TASK);
    release.set();
    EXPECT_EQ(hit(sum, 0), 0U);
}

ASYNC_CONFORMANCE_SUITE(Limits);

constexpr int most_in_flight = 16384;

TEST_P(Limits, AProducerThatRunsAheadWaits) {
    constexpr int launches = most_in_flight + 500;
    const Tile one = make(hitNewShapeSize(1), 1);
    const Tile tile = make(hitNewShapeSize(1));
    Signal &release = hold(one);
    Signal &far_ahead = signal();
    std::atomic<int> issued = 0;
    std::jthread producer([&] {
        while (issued < launches) {
            EXPECT_OK(blend(ctrl, one, tile));
            if (++issued == most_in_flight / 4)
                far_ahead.set();
        }
    });
    EXPECT_TRUE(far_ahead.wait());
    // A producer that is merely slow passes too, so load cannot fail this.
    for (int seen = 0; std::exchange(seen, issued) != issued;)
        std::this_thread::sleep_for(std::chrono::milliseconds(30));
    EXPECT_LE(issued, most_in_flight);
    release.set();
    producer.join();

    std::uint32_t expected = 0;
    for (int i = 0; i < launches; i++)
        expected = 3 * expected + 1;
    EXPECT_EQ(hit(tile, 0), expected);
}

std::size_t heap_in_use() {
    const auto heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

TEST_P(Limits, AFullQueueDoesNotDelayAWaitForAnotherTile) {
    const Tile held = make(hitNewShapeSize(1)), other = make(hitNewShapeSize(1), 5);
    const Action *nothing = task([] {});
    Signal &release = hold(held);
    Ctrl_HostTask(ctrl, act_in, held, task([](const Tile &) {}));
    for (int i = 2; i < most_in_flight; i++)
        Ctrl_HostTask(ctrl, act, nothing);
    EXPECT_TRUE(Ctrl_TestTile(ctrl, other));
    EXPECT_OK(Ctrl_WaitTile(ctrl, other));
    release.set();
}

TEST_P(Lifetime, EndlessRequestsNeedNoMoreMemory) {
    if (heap_in_use() == 0)
        GTEST_SKIP() << "a sanitizer has replaced the heap";
    const Tile input = make(hitNewShapeSize(4), 1);
    const Tile output = make(hitNewShapeSize(4));
    const TileAction *look = task([](const Tile &) {});
    const auto issue = [&](int count) {
        for (int i = 0; i < count; i++) {
            assign(ctrl, input, output);
            if (i % 64 == 0)
                Ctrl_HostTask(ctrl, act_in, output, look);
        }
    };
    // A leak shows in every round. The queue grows too, but only until it has once been full.
    const bool queues = policy() == CTRL_POLICY_ASYNC;
    if (queues) {
        Signal &release = hold(input);
        issue(most_in_flight * 9 / 10);
        release.set();
    }
    const int round_size = queues ? 2 * most_in_flight : 500;
    // The tables of Intel's emulator fill over its first tens of thousands of launches.
    const int most_rounds = queues ? 10 : 400;
    bool flat = false;
    for (int round = 0; round < most_rounds && !flat; round++) {
        Ctrl_GlobalSync(ctrl);
        const std::size_t before = heap_in_use();
        issue(round_size);
        Ctrl_GlobalSync(ctrl);
        flat = heap_in_use() < before + 4 * round_size;
    }
    EXPECT_TRUE(flat) << "something is kept for each request";
    EXPECT_EQ(values(output), sequence(4, 1));
}

// Only the rows at its ends are touched.
TEST_P(Limits, ATileMayExceedFourGibibytesAndTwoBillionElements) {
    constexpr std::int64_t rows = (1 << 15) + 2;
    constexpr std::int64_t columns = 1 << 16;
    if (info().shares_host_memory && info().memory < rows * columns * sizeof(std::uint32_t) * 5 / 4)
        GTEST_SKIP() << device() << " has too little memory";
    const Tile tile = make(hitNewShapeSize(rows, columns));
    ASSERT_NE(tile.data, nullptr) << Ctrl_LastError();
    const Tile none = Ctrl_Select(uint32_t, tile, hitShape((0, -1), (0, -1)));
    if (const Outcome tried = ATTEMPT(Ctrl_Launch(ctrl, blend, Ctrl_Threads(0), 2, 1, none, none));
        tried.status != CTRL_OK) {
        ASSERT_TRUE(reports(tried, CTRL_ERROR_NO_MEMORY, {"largest allocation"}));
        GTEST_SKIP() << device() << " allocates no buffer so large";
    }
    const Tile last = Ctrl_Select(uint32_t, tile, hitShape((rows - 1, rows - 1), (0, columns - 1)));
    const Tile corners = Ctrl_Select(
        uint32_t, tile, hitShape((0, rows - 1, rows - 1), (0, columns - 1, columns - 1)));
    Ctrl_HostTask(ctrl, act_out, last,
                  task([](const Tile &out) { store(out, sequence(columns)); }));
    blend(ctrl, make(hitNewShapeSize(2, 2), 1), corners);
    Ctrl_ReadTile(ctrl, corners, last);
    EXPECT_EQ(raw_values(corners), (Values{1, 2, 3, 3 * (columns - 1) + 4}));
    EXPECT_EQ(tile.data[rows * columns - 2], columns - 2);
}

} // namespace
} // namespace ctrl::test
