// The calls that move or wait for tiles, and the bytes that cross to and from a device.
#include "conformance/fixture.hpp"

#include <numeric>
#include <random>
#include <thread>

namespace ctrl::test {
namespace {

CONFORMANCE_SUITE(Transfers);

TEST_P(Transfers, MovesNeverReplaceNewerData) {
    const Tile tile = make(hitNewShapeSize(3), 1);
    Ctrl_MoveTo(ctrl, tile);
    blend(ctrl, tile, tile);
    Ctrl_MoveTo(ctrl, tile);
    EXPECT_EQ(values(tile), (Values{4, 8, 12}));
    hit(tile, 0) = 5;
    Ctrl_MoveFrom(ctrl, tile);
    blend(ctrl, tile, tile);
    EXPECT_EQ(values(tile), (Values{20, 32, 48}));
}

TEST_P(Transfers, WaitHandsOverTheData) {
    const Tile a = make(hitNewShapeSize(3));
    const Tile b = make(hitNewShapeSize(3));
    count_up(ctrl, a, 1);
    count_up(ctrl, b, 10);
    Ctrl_WaitTile(ctrl, a, b);
    EXPECT_EQ(raw_values(b), (Values{10, 11, 12}));
    a.data[1] = 100;
    blend(ctrl, a, b);
    EXPECT_EQ(values(b), (Values{31, 133, 39}));
}

TEST_P(Transfers, TestingAloneBringsATile) {
    const Tile tile = make(hitNewShapeSize(100));
    count_up(ctrl, tile, 1);
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!Ctrl_TestTile(ctrl, tile)) {
        ASSERT_LT(std::chrono::steady_clock::now(), deadline);
        std::this_thread::yield();
    }
    Ctrl_ReadTile(ctrl, tile);
    EXPECT_EQ(raw_values(tile), sequence(100, 1));
}

TEST_P(Transfers, DiscardZeroesItsRegionAfterEarlierReaders) {
    const Tile tile = make(hitNewShapeSize(5));
    const Tile before = make(hitNewShapeSize(5));
    const Tile after = make(hitNewShapeSize(5));
    count_up(ctrl, tile, 1);
    assign(ctrl, tile, before);
    Ctrl_Discard(ctrl, Ctrl_Select(uint32_t, tile, hitShape((1, 3, 2))));
    assign(ctrl, tile, after);
    EXPECT_EQ(values(tile), (Values{1, 0, 3, 0, 5}));
    EXPECT_EQ(values(before), sequence(5, 1));
    EXPECT_EQ(values(after), (Values{1, 0, 3, 0, 5}));
}

TEST_P(Transfers, HostCopyTakesStridedViewsAndOtherShapes) {
    const Tile grid = make(hitNewShapeSize(3, 4));
    const Tile corners = make(hitNewShapeSize(2, 2));
    const Tile row = make(hitNewShapeSize(6), 50);
    count_up(ctrl, grid, 1);
    Ctrl_HostCopy(ctrl, corners, Ctrl_Select(uint32_t, grid, hitShape((0, 2, 2), (0, 3, 3))));
    Ctrl_HostCopy(ctrl, Ctrl_Select(uint32_t, row, hitShape((1, 4))), corners);
    EXPECT_EQ(values(row), (Values{50, 1, 4, 9, 12, 55}));
    EXPECT_ERROR(Ctrl_HostCopy(ctrl, row, grid), CTRL_ERROR_INVALID, "6", "3 x 4");
    EXPECT_ERROR(Ctrl_HostCopy(ctrl, row, row), CTRL_ERROR_INVALID, "overlaps");
}

// With one buffer each way, every copy and transfer finds its target still in use, and is renamed.
TEST_P(Transfers, ALoopThroughOneBufferKeepsEveryFrame) {
    constexpr int frames = 12, size = 100'003;
    const Tile clip = make(hitNewShapeSize(frames * size), 1);
    const Tile result = make(hitNewShapeSize(frames * size));
    const Tile in = make(hitNewShapeSize(size)), out = make(hitNewShapeSize(size));
    for (int frame = 0; frame < frames; frame++) {
        const HitShape part = hitShape((frame * size, (frame + 1) * size - 1));
        Ctrl_HostCopy(ctrl, in, Ctrl_Select(uint32_t, clip, part));
        assign(ctrl, in, out);
        Ctrl_HostCopy(ctrl, Ctrl_Select(uint32_t, result, part), out);
    }
    EXPECT_EQ(values(result), sequence(frames * size, 1));
    for (const Tile &buffer : {in, out})
        EXPECT_EQ(values(buffer), sequence(size, 1 + (frames - 1) * size));
}

class TrafficFixture : public Conformance {
  protected:
    // Elements uploaded, downloaded, and taken from peers.
    using Counts = std::array<std::uint64_t, 3>;

    void SetUp() override {
        Conformance::SetUp();
        if (ctrl)
            last_ = Ctrl_Traffic(ctrl);
    }

    // Since the last call. A device that shares the host's memory must move nothing.
    void expect_moved(Counts expected) {
        Ctrl_GlobalSync(ctrl);
        const CtrlTraffic now = Ctrl_Traffic(ctrl);
        for (std::uint64_t &count : expected)
            count *= info().shares_host_memory ? 0 : sizeof(std::uint32_t);
        EXPECT_EQ((Counts{now.uploaded - last_.uploaded, now.downloaded - last_.downloaded,
                          now.from_peers - last_.from_peers}),
                  expected);
        last_ = now;
    }

    const HitShape square = hitNewShapeSize(100, 100);

  private:
    CtrlTraffic last_{};
};

CONFORMANCE_SUITE_UNDER(Traffic, TrafficFixture, CTRL_POLICY_SYNC, CTRL_POLICY_ASYNC);

TEST_P(Traffic, AnUnchangedInputGoesUpOnceAndANewOutputNever) {
    const Tile in = make(square, 1);
    const Tile out = make(square);
    for (int i = 0; i < 3; i++) {
        assign(ctrl, in, out);
        EXPECT_EQ(hitGet(in, 0, 0), 1U);
        Ctrl_ReadTile(ctrl, in);
        Ctrl_HostTask(ctrl, act_in, in, task([](const Tile &) {}));
    }
    assign(open(device()), in, out);
    expect_moved({10'000, 0, 0});
    EXPECT_EQ(values(out), values(in));
    expect_moved({0, 10'000, 0});
}

TEST_P(Traffic, ReadingKeepsTheDevicesCopyAndWritingDoesNot) {
    const Tile tile = make(square);
    count_up(ctrl, tile, 1);
    EXPECT_EQ(hitGet(tile, 0, 1), 2U);
    Ctrl_ReadTile(ctrl, tile);
    blend(ctrl, tile, tile);
    expect_moved({0, 10'000, 0});
    Ctrl_WaitTile(ctrl, tile);
    blend(ctrl, tile, tile);
    expect_moved({10'000, 10'000, 0});
}

TEST_P(Traffic, ASynchronousLoopSendsEachResultAheadUntilOneIsNotWanted) {
    const Tile tile = make(square);
    const std::uint64_t ahead = policy() == CTRL_POLICY_SYNC ? 10'000 : 0;
    for (std::uint32_t i = 0; i < 5; i++) {
        count_up(ctrl, tile, i);
        expect_moved({0, i < 3 ? 0 : ahead, 0});
        EXPECT_EQ(values(tile), sequence(10'000, i));
        expect_moved({0, i < 3 ? 10'000 : 10'000 - ahead, 0});
    }
    for (std::uint32_t i = 0; i < 3; i++)
        count_up(ctrl, tile, 7 * i);
    expect_moved({0, ahead, 0});
    EXPECT_EQ(values(tile), sequence(10'000, 14));
}

// The user's memory may end with the call, and a busy image would hold up the next sync.
TEST_P(Traffic, NothingIsSentAheadIntoAWrapOrABusyImage) {
    Values memory(10'000);
    const Tile wrap = Ctrl_Wrap(uint32_t, memory.data(), square), tile = make(square);
    for (std::uint32_t i = 0; i < 3; i++)
        for (const Tile &each : {wrap, tile}) {
            count_up(ctrl, each, i);
            Ctrl_ReadTile(ctrl, each);
        }
    const std::uint64_t downloaded = Ctrl_Traffic(ctrl).downloaded;
    PCtrl other = open("cpu", CTRL_POLICY_ASYNC);
    Signal &release = signal();
    if (!info().shares_host_memory)
        Ctrl_HostTask(other, act_in, tile,
                      task([&](const Tile &) { EXPECT_TRUE(release.wait()); }));
    count_up(ctrl, wrap, 5);
    count_up(ctrl, tile, 5);
    EXPECT_EQ(Ctrl_Traffic(ctrl).downloaded, downloaded);
    Ctrl_GlobalSync(ctrl);
    release.set();
    Ctrl_Free(ctrl, wrap);
    EXPECT_EQ(memory, values(tile));
}

TEST_P(Traffic, WhatIsSentAheadNeverReplacesNewerData) {
    // Large enough to be staged at first, and then pinned.
    constexpr std::int64_t size = 50'000;
    const Tile tile = make(hitNewShapeSize(size), 1);
    Values expected = sequence(size, 1);
    std::mt19937 random(1);
    for (int i = 0; i < 200; i++) {
        // The host and the device mostly take turns.
        const bool on_host = i % 2 != (random() % 16 == 0);
        if (on_host && random() % 16 == 0) {
            hit(tile, i) = expected[i] = 5;
        } else if (on_host) {
            Ctrl_HostTask(ctrl, act_io, tile, task([i](const Tile &own) { hit(own, i) += 1; }));
            expected[i] += 1;
        } else {
            blend(ctrl, tile, tile);
            for (std::uint32_t &value : expected)
                value = 3 * value + value;
        }
        if (i % 20 == 19) {
            ASSERT_EQ(values(tile), expected) << "at step " << i;
            std::iota(expected.begin(), expected.end(), i);
            std::ranges::copy(expected, hit_tileData(tile));
        }
    }
}

TEST_P(Traffic, AViewMovesOnlyItsOwnRegion) {
    for (const HitShape &shape :
         {hitShape((10, 19), (0, 99)), hitShape((0, 99), (7, 7)), hitShape((5, 24), (50, 79)),
          hitShape((1, 99, 2), (0, 99)), hitShape((3, 90, 7), (2, 95, 3))}) {
        const Tile view = Ctrl_Select(uint32_t, make(square, 1), shape);
        Values expected = values(view);
        for (std::uint32_t &element : expected)
            element *= 4;
        blend(ctrl, view, view);
        Ctrl_ReadTile(ctrl, view);
        EXPECT_EQ(raw_values(view), expected);
        expect_moved({expected.size(), expected.size(), 0});
    }
}

TEST_P(Traffic, OnlyTheStalePartIsCopied) {
    const Tile tile = make(square, 1);
    const Tile copy = make(square);
    assign(ctrl, tile, copy);
    expect_moved({10'000, 0, 0});

    Ctrl_WaitTile(ctrl, Ctrl_Select(uint32_t, tile, hitShape((40, 42), (0, 9))));
    assign(ctrl, tile, copy);
    expect_moved({30, 0, 0});

    count_up(ctrl, Ctrl_Select(uint32_t, tile, hitShape((0, 99, 2), (5, 5))), 0);
    Ctrl_ReadTile(ctrl, tile);
    expect_moved({0, 50, 0});
}

TEST_P(Traffic, ADiscardedOrFreedTileMovesNothing) {
    const Tile tile = make(square, 1);
    Ctrl_Discard(ctrl, tile);
    blend(ctrl, tile, tile);
    Ctrl_Discard(ctrl, tile);
    EXPECT_EQ(hit(tile, 0, 0), 0U);
    const Tile scratch = hitNewTile(uint32_t, square);
    count_up(ctrl, scratch, 1);
    Ctrl_Free(ctrl, scratch);
    expect_moved({0, 0, 0});
}

TEST_P(Traffic, MovesStartTheTransfersThatWouldComeLater) {
    const Tile tile = make(square, 1);
    Ctrl_MoveTo(ctrl, tile);
    expect_moved({10'000, 0, 0});
    blend(ctrl, tile, tile);
    Ctrl_MoveFrom(ctrl, tile);
    expect_moved({0, 10'000, 0});
    EXPECT_TRUE(Ctrl_TestTile(ctrl, tile));
    EXPECT_EQ(hitGet(tile, 0, 0), 4U);
    expect_moved({0, 0, 0});
}

TEST_P(Traffic, MoveToAlwaysCopiesACurrentHostImage) {
    const Tile tile = make(square, 1);
    Ctrl_MoveTo(ctrl, tile);
    Ctrl_MoveTo(ctrl, tile);
    expect_moved({20'000, 0, 0});
}

TEST_P(Traffic, GoesFromDeviceToDeviceWhereItCan) {
    if (!on_mock())
        GTEST_SKIP() << "only the mocks are known to reach, or not to reach, one another";
    const Tile tile = make(square);
    const Tile view = Ctrl_Select(uint32_t, tile, hitShape((0, 99, 2), (0, 9)));
    const Tile copy = make(hitNewShapeSize(50, 10));
    count_up(open(device() == "mock:0" ? "mock:1" : "mock:0"), view, 1);
    assign(ctrl, view, copy);
    expect_moved(device() == "mock:2" ? Counts{500, 0, 0} : Counts{0, 0, 500});
    EXPECT_EQ(values(copy), sequence(500, 1));
}

} // namespace
} // namespace ctrl::test
