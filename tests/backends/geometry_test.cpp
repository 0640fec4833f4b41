#include "common/geometry.hpp"

#include <gtest/gtest.h>

namespace ctrl::common {
namespace {

using Grids = std::vector<std::pair<Extents, Axes>>;

Grids grids_of(const Geometry &geometry) {
    Grids grids;
    geometry.for_each_grid(
        [&](const Grid &grid) { grids.emplace_back(grid.first_group, grid.blocks); });
    return grids;
}

TEST(Geometry, PutsTheLastDimensionAlongX) {
    const Geometry geometry(Ctrl_Threads(4, 9, 40), Extents{2, 3, 8}, false);
    EXPECT_EQ(geometry.block(), (Axes{8, 3, 2}));
    EXPECT_EQ(grids_of(geometry), (Grids{{{0, 0, 0}, {5, 3, 2}}}));
    EXPECT_FALSE(geometry.ragged());
}

TEST(Geometry, CutsASpaceThatPassesTheGridsLimits) {
    EXPECT_EQ(grids_of({Ctrl_Threads(70000, 5), Extents{1, 1, 1}, false}),
              (Grids{{{0, 0, 0}, {5, 65535, 1}}, {{65535, 0, 0}, {5, 4465, 1}}}));
    EXPECT_EQ(grids_of({Ctrl_Threads(2147483650), Extents{1, 1, 1}, false}),
              (Grids{{{0, 0, 0}, {2147483647, 1, 1}}, {{2147483647, 0, 0}, {3, 1, 1}}}));
}

TEST(Geometry, TakesAnyShapeOfGroup) {
    EXPECT_EQ(Geometry(Ctrl_Threads(9, 9, 9), Extents{128, 1, 2}, false).block(),
              (Axes{256, 1, 1}));
    const Geometry wider_than_space(Ctrl_Threads(32), Extents{16, 4, 1}, false);
    EXPECT_EQ(wider_than_space.block(), (Axes{4, 16, 1}));
    EXPECT_TRUE(wider_than_space.ragged());
}

TEST(Geometry, SpansCoverTheSpaceWithFewBlocks) {
    const Geometry geometry(Ctrl_Threads(100000000), {256, 1, 1}, true);
    EXPECT_LT(geometry.blocks(), 32768);
    EXPECT_GE(geometry.blocks() * geometry.span() * 256, 100000000);
    EXPECT_LT((geometry.blocks() - 1) * geometry.span() * 256, 100000000);
}

TEST(Geometry, HasNoGridForAnEmptySpace) {
    const Geometry geometry(Ctrl_Threads(7, 0), {256, 1, 1}, true);
    EXPECT_EQ(geometry.blocks(), 0);
    EXPECT_TRUE(grids_of(geometry).empty());
}

TEST(Geometry, CountsThreadsAndGroupsFromTheOrigin) {
    std::vector<Grid> grids;
    Geometry(Ctrl_Threads(140000, 9), {2, 4, 1}, false, {6, 8, 0})
        .for_each_grid([&](const Grid &grid) { grids.push_back(grid); });
    EXPECT_EQ(grids, (std::vector<Grid>{{{6, 8, 0}, {3, 2, 0}, {3, 65535, 1}},
                                        {{131076, 8, 0}, {65538, 2, 0}, {3, 4465, 1}}}));
}

TEST(Sight, CutsALaunchOnlyWhereTheBodyCannotTell) {
    const auto step = [](const Sight &sight, const Ctrl_Thread &space) {
        return extents_of(sight.block_step(space, {4, 8, 1}).value_or(CtrlIndex{}));
    };
    const Ctrl_Thread even = Ctrl_Threads(12, 16), ragged = Ctrl_Threads(12, 17);
    EXPECT_EQ(step({}, ragged), (Extents{1, 1, 1}));
    EXPECT_EQ(step({.group = true}, ragged), (Extents{4, 8, 1}));
    EXPECT_EQ(step({.group = true, .whole_tiles = true}, even), (Extents{4, 8, 1}));
    EXPECT_EQ(step({.group = true, .whole_tiles = true}, ragged), (Extents{12, 17, 1}));
    EXPECT_EQ(step({.group = true, .grid = true}, even), Extents{});
}

} // namespace
} // namespace ctrl::common
