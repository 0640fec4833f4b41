#include "conformance/fixture.hpp"

#include <thread>

namespace ctrl::test {
namespace {

using testing::Each;

CONFORMANCE_SUITE(Tiles);

const std::array<HitShape, 4> shapes{hitNewShapeSize(1031), hitNewShapeSize(37, 29),
                                     hitNewShapeSize(5, 13, 11), hitNewShapeSize(3, 7, 5, 9)};

TEST_P(Tiles, AreDenseAndRowMajor) {
    const Tile tile = make(hitNewShapeSize(2, 3, 4, 5));
    EXPECT_EQ(extents(tile), (Index{2, 3, 4, 5}));
    EXPECT_EQ((Index{hit_tileStride(tile, 0), hit_tileStride(tile, 1), hit_tileStride(tile, 2),
                     hit_tileStride(tile, 3)}),
              (Index{60, 20, 5, 1}));
    count_up(ctrl, tile, 0);
    EXPECT_EQ(hit_tileData(tile)[119], 119U);
    EXPECT_EQ(hit(tile, 1, 2, 0, 3), 103U);
    EXPECT_EQ(hit(tile, 77), 77U);
}

TEST_P(Tiles, ReadAsZerosEvenInMemoryThatWasUsed) {
    std::vector<HitShape> all(std::begin(shapes), std::end(shapes));
    all.push_back(hitNewShapeSize(200, 200)); // large enough that the host keeps its memory
    for (const HitShape &shape : all) {
        const auto soil = [&] {
            const Tile used = hitNewTile(uint32_t, shape);
            count_up(ctrl, used, 1);
            Ctrl_WaitTile(ctrl, used);
            hit_tileFree(used);
        };
        soil();
        EXPECT_THAT(values(make(shape)), Each(0U));
        const Tile copy = make(shape, 1);
        soil();
        assign(ctrl, make(shape), copy);
        EXPECT_THAT(values(copy), Each(0U));
    }
}

TEST_P(Tiles, OfEveryRankServeEveryRole) {
    for (const HitShape &shape : shapes) {
        const Tile in = make(shape, 7);
        const Tile out = make(shape);
        count_up(ctrl, out, 100);
        blend(ctrl, in, out);
        Values expected(size(extents(in)));
        for (std::uint32_t i = 0; i < expected.size(); i++)
            expected[i] = 3 * (100 + i) + 7 + i;
        EXPECT_EQ(values(out), expected) << "rank " << shape.rank;
        EXPECT_EQ(values(in), sequence(expected.size(), 7)) << "rank " << shape.rank;
    }
}

TEST_P(Tiles, OutKeepsTheElementsThatAKernelLeaves) {
    const Tile from_host = make(hitNewShapeSize(3, 3), 1);
    count_up(ctrl, from_host, 50, {2, 2, 1, 1});
    EXPECT_EQ(values(from_host), (Values{50, 51, 3, 52, 53, 6, 7, 8, 9}));

    const Tile fresh = make(hitNewShapeSize(3, 3));
    count_up(ctrl, fresh, 50, {2, 2, 1, 1});
    EXPECT_EQ(values(fresh), (Values{50, 51, 0, 52, 53, 0, 0, 0, 0}));

    Ctrl_Discard(ctrl, fresh);
    count_up(ctrl, fresh, 9, {1, 1, 1, 1});
    EXPECT_EQ(values(fresh), (Values{9, 0, 0, 0, 0, 0, 0, 0, 0}));
}

TEST_P(Tiles, OutKeepsTheElementsThatAHostTaskLeaves) {
    const Tile tile = make(hitNewShapeSize(4));
    count_up(ctrl, tile, 1);
    Ctrl_HostTask(ctrl, act_out, tile, task([](const Tile &given) { hit(given, 1) = 99; }));
    EXPECT_EQ(values(tile), (Values{1, 99, 3, 4}));
}

TEST_P(Tiles, MayBeGivenTwiceToOneLaunch) {
    const Tile tile = make(hitNewShapeSize(1000), 0);
    blend(ctrl, tile, tile);
    assign(ctrl, tile, tile);
    const Values result = values(tile);
    for (std::uint32_t i = 0; i < 1000; i++)
        ASSERT_EQ(result[i], 4 * i);
}

TEST_P(Tiles, ThatAreEmptyLeaveAChainInOrder) {
    const Tile empty = make(hitNewShapeSize(0, 5));
    const Tile tile = make(hitNewShapeSize(1, 3));
    const Tile nothing = Ctrl_Select(uint32_t, tile, hitShape((0, 0), (2, 1)));
    EXPECT_EQ(size(extents(nothing)), 0U);
    count_up(ctrl, tile, 1);
    count_up(ctrl, tile, 99, {0, 3, 1, 1});
    count_up(ctrl, nothing, 99);
    blend(ctrl, empty, tile, {1, 0, 1, 1});
    Ctrl_MoveTo(ctrl, empty, nothing);
    Ctrl_MoveFrom(ctrl, empty, nothing);
    Ctrl_Discard(ctrl, empty, nothing);
    blend(ctrl, tile, tile);
    Ctrl_WaitTile(ctrl, empty, nothing);
    EXPECT_TRUE(Ctrl_TestTile(ctrl, empty));
    EXPECT_EQ(values(tile), (Values{4, 8, 12}));
}

TEST_P(Tiles, HitWaitsFetchesAndIsSeenByTheNextLaunch) {
    const Tile tile = make(hitNewShapeSize(2));
    const std::uint32_t *const address = &hit(tile, 0);
    std::uint32_t expected = 0;
    for (int i = 0; i < 10; i++) {
        blend(ctrl, tile, tile);
        expected *= 4;
        EXPECT_EQ(hitGet(tile, 0), expected);
        EXPECT_EQ(++hit(tile, 0), ++expected);
        EXPECT_EQ(&hit(tile, 0), address);
    }
}

TEST_P(Tiles, HitWaitsForReadersBeforeItWrites) {
    const Tile input = make(hitNewShapeSize(1));
    const Tile history = make(hitNewShapeSize(50));
    for (int i = 0; i < 50; i++) {
        hit(input, 0) = i;
        assign(ctrl, input, Ctrl_Select(uint32_t, history, hitShape((i, i))));
    }
    EXPECT_EQ(values(history), sequence(50));
}

TEST_P(Tiles, HitIsSafeFromManyThreadsAtOnce) {
    const Tile tile = make(hitNewShapeSize(4, 500));
    const Tile copy = make(hitNewShapeSize(4, 500));
    const auto raise_row = [&](int row) {
        for (int j = 0; j < 500; j++)
            hit(tile, row, j) = hitGet(tile, row, j) + 1;
    };
    for (std::uint32_t round = 0; round < 5; round++) {
        count_up(ctrl, tile, round);
        {
            std::array<std::jthread, 4> threads;
            for (int row = 0; row < 4; row++)
                threads[row] = std::jthread(raise_row, row);
        }
        assign(ctrl, tile, copy);
        EXPECT_EQ(values(copy), sequence(2000, round + 1));
    }
}

} // namespace
} // namespace ctrl::test
