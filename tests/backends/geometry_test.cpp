#include "common/geometry.hpp"

#include <gtest/gtest.h>

namespace ctrl::common {
namespace {

using Grids = std::vector<std::pair<Extents, Axes>>;

Grids grids_of(const Geometry &geometry) {
    Grids grids;
    geometry.for_each_grid(
        [&](const Extents &first, const Axes &grid) { grids.emplace_back(first, grid); });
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
    const Geometry geometry(Ctrl_Threads(100000000), {}, true);
    EXPECT_LT(geometry.blocks(), 32768);
    EXPECT_GE(geometry.blocks() * geometry.span() * 256, 100000000);
    EXPECT_LT((geometry.blocks() - 1) * geometry.span() * 256, 100000000);
}

TEST(Geometry, HasNoGridForAnEmptySpace) {
    const Geometry geometry(Ctrl_Threads(7, 0), {}, true);
    EXPECT_EQ(geometry.blocks(), 0);
    EXPECT_TRUE(grids_of(geometry).empty());
}

} // namespace
} // namespace ctrl::common
