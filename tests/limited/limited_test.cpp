// Devices whose memory is limited to a few small tiles.
#include "conformance/fixture.hpp"
#include "random/runner.hpp"

#include <numeric>

CTRL_KERNEL_PROTO(product, 1, GENERIC, 3, IN, HitTile_uint32_t, a, IN, HitTile_uint32_t, b, OUT,
                  HitTile_uint32_t, c);
CTRL_KERNEL_ACCESS(product, a, CTRL_ROWS, b, CTRL_COLUMNS, c, CTRL_BLOCK);
CTRL_KERNEL(product, GENERIC, KHitTile_uint32_t a, KHitTile_uint32_t b, KHitTile_uint32_t c, {
    uint32_t sum = 0;
    for (int64_t k = 0; k < hit_tileDimCard(a, 1); k++)
        sum += hit(a, threadId.x, k) * hit(b, k, threadId.y);
    hit(c, threadId.x, threadId.y) = sum;
});

namespace ctrl::test {
namespace {

const int limit_is_set = setenv("CTRL_MEMORY_LIMIT", tight_limit, 1);

class WithOwnMemory : public Conformance {
  protected:
    void SetUp() override {
        Conformance::SetUp();
        if (info().shares_host_memory)
            GTEST_SKIP() << device() << " has no memory of its own";
        before_ = Ctrl_Traffic(ctrl);
    }

    // In elements, since the test began.
    std::int64_t uploaded() { return (Ctrl_Traffic(ctrl).uploaded - before_.uploaded) / 4; }
    std::int64_t downloaded() { return (Ctrl_Traffic(ctrl).downloaded - before_.downloaded) / 4; }

  private:
    CtrlTraffic before_{};
};

CONFORMANCE_SUITE_UNDER(Limited, WithOwnMemory, CTRL_POLICY_SYNC, CTRL_POLICY_ASYNC);

TEST_P(Limited, AnImageIsWrittenBackOnlyIfItIsTheOnlyCopy) {
    const std::int64_t size = fits / 4;
    const Tile sum = make(hitNewShapeSize(size));
    for (int i = 0; i < 12; i++)
        blend(ctrl, make(hitNewShapeSize(size), i), sum);
    EXPECT_EQ(uploaded(), 12 * size) << "the tile in constant use was evicted";
    EXPECT_EQ(downloaded(), 0);

    std::vector<Tile> written;
    for (int i = 0; i < 12; i++)
        count_up(ctrl, written.emplace_back(make(hitNewShapeSize(size))), i);
    EXPECT_GE(downloaded(), 8 * size);
    for (int i = 0; i < 12; i++)
        EXPECT_EQ(values(written[i]), sequence(size, i));
    EXPECT_EQ(downloaded(), 13 * size);
}

TEST_P(Limited, ALaunchLargerThanTheDeviceMovesEachElementOnce) {
    const std::int64_t size = 5 * fits + 3;
    const Tile from = make(hitNewShapeSize(size), 1), to = make(hitNewShapeSize(size));
    EXPECT_OK(blend(ctrl, from, to));
    EXPECT_EQ(values(to), sequence(size, 1));
    EXPECT_EQ(uploaded(), size) << "zeros need no upload";
    EXPECT_EQ(downloaded(), size);
}

TEST_P(Limited, AStencilAndItsReductionStream) {
    const Index space{301, 37, 1, 1};
    const Tile from = make(hitNewShapeSize(301, 37), 1), to = make(hitNewShapeSize(301, 37));
    const Tile sum = make(hitNewShapeSize(1), 9);
    EXPECT_OK(Ctrl_Launch(ctrl, smear_views, Ctrl_Threads(301, 37), from, to));
    EXPECT_OK(add_up(ctrl, to, sum));
    const Values expected = smear_terms(sequence(size(space), 1), 37, space);
    EXPECT_EQ(values(sum), Values{std::accumulate(expected.begin(), expected.end(), 0U)});
    EXPECT_EQ(values(to), expected);
}

TEST_P(Limited, AProductWhoseEveryMatrixIsTooLargeIsCutBothWays) {
    const std::uint32_t n = 75;
    const Tile a = make(hitNewShapeSize(n, n), 1), b = make(hitNewShapeSize(n, n), 2);
    const Tile c = make(hitNewShapeSize(n, n));
    EXPECT_OK(Ctrl_Launch(ctrl, product, Ctrl_Threads(n, n), a, b, c));
    Values expected(n * n);
    for (std::uint32_t i = 0; i < n * n; i++)
        for (std::uint32_t k = 0; k < n; k++)
            expected[i] += (1 + i / n * n + k) * (2 + k * n + i % n);
    EXPECT_EQ(values(c), expected);
}

TEST_P(Limited, SoIsTheSquareOfAMatrix) {
    const Tile a = make(hitNewShapeSize(75, 75)), c = make(hitNewShapeSize(75, 75));
    hit(a, 0, 74) = hit(a, 74, 1) = 3;
    EXPECT_OK(Ctrl_Launch(ctrl, product, Ctrl_Threads(75, 75), a, a, c));
    Values expected(75 * 75);
    expected[1] = 9;
    EXPECT_EQ(values(c), expected);
}

TEST_P(Limited, AReductionNeedsNoRoomBesideItsInput) {
    for (const std::uint32_t size : {std::uint32_t{fits}, 100 * std::uint32_t{fits}}) {
        const Tile sum = make(hitNewShapeSize(1));
        EXPECT_OK(add_up(ctrl, make(hitNewShapeSize(size), 1), sum));
        EXPECT_EQ(hitGet(sum, 0), size / 2 * (size + 1));
    }
}

TEST_P(Limited, AGroupLeavesOutAMemberThatHasNoRoom) {
    const Tile a = make(hitNewShapeSize(2, fits), 1), b = make(hitNewShapeSize(fits, 1));
    const Tile c = make(hitNewShapeSize(2, 1));
    hit(b, 5, 0) = 1;
    EXPECT_OK(Ctrl_Launch(open(device() + "=1+cpu=1"), product, Ctrl_Threads(2, 1), a, b, c));
    EXPECT_EQ(values(c), (Values{6, fits + 6}));
}

TEST_P(Limited, SmallViewsOfALargeTileNeedNoDeclaration) {
    const Tile large = make(hitNewShapeSize(200, 200), 0);
    const Tile from = Ctrl_Select(uint32_t, large, hitShape((0, 1), (0, 199, 199)));
    const Tile to = Ctrl_Select(uint32_t, large, hitShape((100, 199, 99), (7, 8)));
    EXPECT_OK(assign(ctrl, from, to));
    EXPECT_EQ(values(to), (Values{0, 199, 200, 399}));
    EXPECT_EQ(uploaded(), 8);
}

TEST_P(Limited, WhatCannotFitIsRefusedWithBothSizes) {
    const Tile from = make(hitNewShapeSize(fits), 1), to = make(hitNewShapeSize(fits), 5);
    EXPECT_ERROR(Ctrl_Launch(ctrl, assign, Ctrl_Threads(fits), 1, 1, from, to),
                 CTRL_ERROR_NO_MEMORY, "needs 32(\\.0)? KiB",
                 "CTRL_MEMORY_LIMIT leaves .* 16(\\.0)? KiB", "CTRL_KERNEL_ACCESS");
    EXPECT_EQ(values(to), sequence(fits, 5));
}

TEST_P(Limited, PoisonSurvivesEvictionAndStreaming) {
    const std::int64_t size = 3 * fits;
    const Tile from = make(hitNewShapeSize(size), 1), to = make(hitNewShapeSize(size));
    const Tile sum = make(hitNewShapeSize(1));
    ATTEMPT(
        Ctrl_HostTask(ctrl, spoil, Ctrl_Select(uint32_t, from, hitShape((size - 1, size - 1)))));
    ATTEMPT(blend(ctrl, from, to));
    ATTEMPT(add_up(ctrl, to, sum));
    EXPECT_EQ(ATTEMPT(Ctrl_ReadTile(ctrl, to)).status, CTRL_ERROR_TASK);
    EXPECT_EQ(ATTEMPT(Ctrl_ReadTile(ctrl, sum)).status, CTRL_ERROR_TASK);
    ATTEMPT(Ctrl_GlobalSync(ctrl));
    Ctrl_Discard(ctrl, to);
    EXPECT_OK(blend(ctrl, make(hitNewShapeSize(size), 2), to));
    EXPECT_EQ(values(to), sequence(size, 2));
}

RANDOM_PROGRAM_SUITE(/*tight=*/true);

} // namespace
} // namespace ctrl::test
