// Fixed work-groups, and the GPU kind's memory and barriers.
#include "conformance/fixture.hpp"

CTRL_KERNEL_PROTO(raise_in_groups, 1, GENERIC, 2, IO, HitTile_uint32_t, tile, REDUCE_SUM,
                  HitTile_uint32_t, threads);
CTRL_KERNEL_CHAR(raise_in_groups, MANUAL, 2, 3, 8);
CTRL_KERNEL(raise_in_groups, GENERIC, KHitTile_uint32_t tile, KHitTile_uint32_t threads, {
    hit(tile, threadId.x, threadId.y, threadId.z) += 1;
    ctrl_reduce(threads, 1);
});

CTRL_KERNEL_PROTO(raise_as_task, 1, GENERIC, 1, IO, HitTile_uint32_t, tile);
CTRL_KERNEL_CHAR(raise_as_task, MANUAL, TASK, 1);
CTRL_KERNEL(raise_as_task, GENERIC, KHitTile_uint32_t tile, {
    for (int i = 1; i < hit_tileDimCard(tile, 0); i++)
        hit(tile, i) += hit(tile, i - 1);
});

CTRL_KERNEL_PROTO(tell_place, 1, GPU, 1, OUT, HitTile_uint32_t, out);
CTRL_KERNEL_CHAR(tell_place, MANUAL, NDRANGE, 4, 8);
CTRL_KERNEL(tell_place, GPU, KHitTile_uint32_t out, {
    hit(out, threadId.x, threadId.y, 0) = localId.x;
    hit(out, threadId.x, threadId.y, 1) = localId.y;
    hit(out, threadId.x, threadId.y, 2) = groupId.x;
    hit(out, threadId.x, threadId.y, 3) = groupId.y;
    hit(out, threadId.x, threadId.y, 4) = groupSize.x * 100 + groupSize.y * 10 + groupSize.z;
});

// Threads outside the space must reach the barrier and fill their cells, and write nothing else.
CTRL_KERNEL_PROTO(mirror_blocks, 1, GPU, 2, IN, HitTile_uint32_t, from, OUT, HitTile_uint32_t, to);
CTRL_KERNEL_CHAR(mirror_blocks, MANUAL, 16, 16);
CTRL_KERNEL(mirror_blocks, GPU, KHitTile_uint32_t from, KHitTile_uint32_t to, {
    CTRL_LOCAL uint32_t block[16][16];
    block[localId.x][localId.y] = hit(from, threadId.x, threadId.y);
    ctrl_barrier();
    hit(to, threadId.x, threadId.y) = block[15 - localId.x][15 - localId.y];
});

// Threads outside the space read the tile's first element, which a block's buffer may lack.
CTRL_KERNEL_PROTO(tell_group, 1, GPU, 2, IN, HitTile_uint32_t, from, OUT, HitTile_uint32_t, to);
CTRL_KERNEL_CHAR(tell_group, MANUAL, 4, 8);
CTRL_KERNEL_ACCESS(tell_group, from, CTRL_BLOCK, to, CTRL_BLOCK);
CTRL_KERNEL(tell_group, GPU, KHitTile_uint32_t from, KHitTile_uint32_t to, {
    CTRL_LOCAL uint32_t seen[4][8];
    const int inside = threadId.x < threadCount.x && threadId.y < threadCount.y;
    seen[localId.x][localId.y] = hit(from, inside * threadId.x, inside * threadId.y);
    ctrl_barrier();
    hit(to, threadId.x, threadId.y) =
        seen[3][7] + 10 * groupId.x + 100 * groupId.y + 1000 * threadCount.y;
});

namespace ctrl::test {
namespace {

CONFORMANCE_SUITE(WorkGroups);

TEST_P(WorkGroups, FitAnySpace) {
    const Tile threads = make(hitNewShapeSize(1));
    for (const Index &space : {Index{1, 1, 1, 1}, Index{4, 6, 16, 1}, Index{5, 7, 17, 1}}) {
        const Tile tile = make(hitNewShapeSize(7, 10, 25));
        Ctrl_Launch(ctrl, raise_in_groups, Ctrl_Threads(space[0], space[1], space[2]), tile,
                    threads);
        Values expected;
        for_each_index(extents(tile), [&](const Index &i) {
            expected.push_back(i[0] < space[0] && i[1] < space[1] && i[2] < space[2]);
        });
        EXPECT_EQ(values(tile), expected);
        EXPECT_EQ(hit(threads, 0), size(space));
    }
}

// A GPU's grid holds at most 65535 groups in all but its fastest dimension.
TEST_P(WorkGroups, FitASpaceThatIsLongInItsSlowestDimension) {
    const Tile tile = make(hitNewShapeSize(140'001, 1, 1));
    const Tile threads = make(hitNewShapeSize(1));
    Ctrl_Thread space;
    Ctrl_ThreadInit(space, 140'001, 1, 1);
    Ctrl_Launch(ctrl, raise_in_groups, space, tile, threads);
    EXPECT_TRUE(values(tile) == Values(140'001, 1));
    EXPECT_EQ(hit(threads, 0), 140'001U);
}

TEST_P(WorkGroups, MayBeASingleTask) {
    const Tile tile = make(hitNewShapeSize(4), 1);
    Ctrl_Launch(ctrl, raise_as_task, Ctrl_Threads(1), tile);
    EXPECT_EQ(values(tile), (Values{1, 3, 6, 10}));
}

TEST_P(WorkGroups, AreNumberedInThreadIdOrder) {
    const Tile out = make(hitNewShapeSize(9, 19, 5));
    LAUNCH_OR_SKIP(ctrl, tell_place, Ctrl_Threads(9, 19), out);
    Values expected;
    for (std::uint32_t x = 0; x < 9; x++)
        for (std::uint32_t y = 0; y < 19; y++)
            expected.insert(expected.end(), {x % 4, y % 8, x / 4, y / 8, 481});
    EXPECT_EQ(values(out), expected);
}

TEST_P(WorkGroups, ShareMemoryAcrossABarrierInARaggedSpace) {
    const Tile from = make(hitNewShapeSize(32, 48), 1);
    const Tile to = make(hitNewShapeSize(32, 48));
    LAUNCH_OR_SKIP(ctrl, mirror_blocks, Ctrl_Threads(21, 35), from, to);
    Values expected;
    for (std::uint32_t x = 0; x < 32; x++)
        for (std::uint32_t y = 0; y < 48; y++)
            expected.push_back(x < 21 && y < 35 ? (x ^ 15) * 48 + (y ^ 15) + 1 : 0);
    EXPECT_EQ(values(to), expected);
}

TEST_P(WorkGroups, ReadInsideTheTileFromOutsideTheSpace) {
    const Tile from = make(hitNewShapeSize(1, 1), 7);
    const Tile to = make(hitNewShapeSize(1, 1));
    LAUNCH_OR_SKIP(ctrl, mirror_blocks, Ctrl_Threads(1, 1), from, to);
    EXPECT_EQ(hit(to, 0, 0), 7U);
}

TEST_P(WorkGroups, KeepTheirNumbersAndStayInsideThePartsOfABlock) {
    static CtrlImplementation *const kinds[] = {&ctrl_kernel_tell_group_GPU};
    static const CtrlParameter parameters[] = {
        {"from", CTRL_ROLE_IN, offsetof(CtrlArguments_tell_group, from), ctrl_type_uint32_t},
        {"to", CTRL_ROLE_OUT, offsetof(CtrlArguments_tell_group, to), ctrl_type_uint32_t}};
    static const CtrlPrototype prototype{"tell_group",
                                         parameters,
                                         2,
                                         offsetof(CtrlArguments_tell_group, ctrl_end),
                                         kinds,
                                         1,
                                         &ctrl_work_group_tell_group,
                                         ctrl_access_tell_group};

    const Tile from = make(hitNewShapeSize(2, 5)), to = make(hitNewShapeSize(2, 5));
    LAUNCH_OR_SKIP(ctrl, tell_group, Ctrl_Threads(2, 5), from, to);
    store(from, Values(10, 7));
    const Ctrl_Thread space = Ctrl_Threads(10, 29);
    const CtrlPlacement corner{{8, 24}, {10, 29, 1, 1}};
    const std::array placements{corner, corner};
    const CtrlArguments_tell_group arguments{from, to, 0};
    EXPECT_OK(ctrl_launch_block(CTRL_HERE, ctrl, &prototype, &space, {8, 24, 0}, space.count,
                                &arguments, placements.data()));
    EXPECT_EQ(values(to), Values(10, 29327));
}

} // namespace
} // namespace ctrl::test
