#include "conformance/fixture.hpp"

namespace ctrl::test {
namespace {

CONFORMANCE_SUITE(Views);

TEST_P(Views, AreIndexedFromZeroAndShareTheirParentsData) {
    const Tile tile = make(hitNewShapeSize(3, 4), 0);
    const Tile view = Ctrl_Select(uint32_t, tile, hitShape((1, 2), (1, 3)));
    EXPECT_EQ(extents(view), (Index{2, 3, 1, 1}));
    EXPECT_EQ(&hit(view, 0, 0), &hit(tile, 1, 1));
    count_up(ctrl, view, 100);
    EXPECT_EQ(values(tile), (Values{0, 1, 2, 3, 4, 100, 101, 102, 8, 103, 104, 105}));
}

TEST_P(Views, StrideAndNest) {
    const Tile tile = make(hitNewShapeSize(20), 0);
    const Tile odd = Ctrl_Select(uint32_t, tile, hitShape((1, 18, 2)));
    const Tile nested = Ctrl_Select(uint32_t, odd, hitShape((1, 8, 3)));
    EXPECT_EQ(hit_tileDimCard(odd, 0), 9);
    EXPECT_EQ(hit_tileStride(nested, 0), 6);
    blend(ctrl, nested, nested);
    EXPECT_EQ(values(odd), (Values{1, 12, 5, 7, 36, 11, 13, 60, 17}));
}

TEST_P(Views, StrideInEveryDimension) {
    const Tile tile = make(hitNewShapeSize(4, 5, 6, 7), 0);
    const HitShape shape = hitShape((1, 3, 2), (0, 4, 4), (1, 5, 2), (2, 6, 3));
    blend(ctrl, make(hitNewShapeSize(2, 2, 3, 2), 1), Ctrl_Select(uint32_t, tile, shape));
    Values expected = sequence(840);
    std::uint32_t added = 1;
    for (const int i : {1, 3})
        for (const int j : {0, 4})
            for (const int k : {1, 3, 5})
                for (const int l : {2, 5}) {
                    std::uint32_t &element = expected[((i * 5 + j) * 6 + k) * 7 + l];
                    element = 3 * element + added++;
                }
    EXPECT_EQ(values(tile), expected);
}

TEST_P(Views, ThatOverlapAreOrdered) {
    const Tile tile = make(hitNewShapeSize(8));
    count_up(ctrl, Ctrl_Select(uint32_t, tile, hitShape((0, 5))), 10);
    const Tile middle = Ctrl_Select(uint32_t, tile, hitShape((3, 6)));
    Ctrl_HostTask(ctrl, act_io, middle, task([](const Tile &given) {
                      for (int i = 0; i < 4; i++)
                          hit(given, i) += 100;
                  }));
    const Tile even = Ctrl_Select(uint32_t, tile, hitShape((0, 7, 2)));
    blend(ctrl, even, even);
    EXPECT_EQ(values(tile), (Values{40, 11, 48, 113, 456, 115, 400, 0}));
}

TEST_P(Views, ThatInterleaveMayBeGivenToOneLaunch) {
    const Tile tile = make(hitNewShapeSize(6), 1);
    blend(ctrl, Ctrl_Select(uint32_t, tile, hitShape((0, 5, 2))),
          Ctrl_Select(uint32_t, tile, hitShape((1, 5, 2))));
    EXPECT_EQ(values(tile), (Values{1, 7, 3, 15, 5, 23}));
}

TEST_P(Views, ThatOverlapMayBeGivenToOneLaunch) {
    const Tile tile = make(hitNewShapeSize(6), 1);
    blend(ctrl, tile, Ctrl_Select(uint32_t, tile, hitShape((0, 3))));
    EXPECT_EQ(values(tile), (Values{4, 8, 12, 16, 5, 6}));
}

TEST_P(Views, NeedNoFreeingButMayBeFreed) {
    const Tile tile = make(hitNewShapeSize(4), 1);
    const Tile part = Ctrl_Select(uint32_t, tile, hitShape((0, 1)));
    const Tile whole = Ctrl_Select(uint32_t, tile, hitShape((0, 3)));
    EXPECT_OK(Ctrl_Free(ctrl, part, whole));
    EXPECT_OK(blend(ctrl, part, part));
    EXPECT_OK(Ctrl_ReadTile(ctrl, tile));
    EXPECT_EQ(raw_values(tile), (Values{4, 8, 3, 4}));
}

} // namespace
} // namespace ctrl::test
