#include "conformance/fixture.hpp"

#include <utility>

namespace ctrl::test {
namespace {

class WrapFixture : public Conformance {
  protected:
    Tile wrap() { return Ctrl_Wrap(uint32_t, memory.data(), hitNewShapeSize(memory.size())); }

    Values memory{1, 2, 3};
};

CONFORMANCE_SUITE_UNDER(Wraps, WrapFixture, CTRL_POLICY_SYNC, CTRL_POLICY_ASYNC);

TEST_P(Wraps, AreHandedBackByAWait) {
    const Tile tile = own(wrap());
    EXPECT_EQ(tile.data, memory.data());
    blend(ctrl, tile, tile);
    Ctrl_WaitTile(ctrl, tile);
    EXPECT_EQ(memory, (Values{4, 8, 12}));
    memory[1] = 100;
    blend(ctrl, tile, tile);
    EXPECT_EQ(values(tile), (Values{16, 400, 48}));
}

TEST_P(Wraps, AreHandedBackByEachSync) {
    const Tile tile = own(wrap());
    for (std::uint32_t round = 1; round <= 3; round++) {
        memory[0] = round;
        blend(ctrl, tile, tile);
        Ctrl_GlobalSync(ctrl);
        EXPECT_EQ(memory[0], 4 * round);
    }
}

TEST_P(Wraps, ThatWereOnlyReadMayChangeAfterASync) {
    const Tile tile = own(wrap());
    const Tile copy = make(hitNewShapeSize(3));
    assign(ctrl, tile, copy);
    Ctrl_GlobalSync(ctrl);
    memory[2] = 30;
    assign(ctrl, tile, copy);
    EXPECT_EQ(values(copy), (Values{1, 2, 30}));
}

TEST_P(Wraps, AreWrittenBackByAFree) {
    const Tile tile = wrap();
    blend(ctrl, tile, tile);
    Ctrl_Free(ctrl, tile);
    EXPECT_EQ(memory, (Values{4, 8, 12}));

    const Tile again = wrap();
    blend(ctrl, again, again);
    hit_tileFree(again);
    EXPECT_EQ(memory, (Values{16, 32, 48}));
}

TEST_P(Wraps, AreWrittenBackByADestroy) {
    const Tile tile = own(wrap());
    blend(ctrl, tile, tile);
    Ctrl_Destroy(std::exchange(ctrl, nullptr));
    EXPECT_EQ(memory, (Values{4, 8, 12}));
}

TEST_P(Wraps, ReadAsZerosAfterADiscard) {
    const Tile tile = wrap();
    Ctrl_Discard(ctrl, Ctrl_Select(uint32_t, tile, hitShape((1, 2))));
    Ctrl_Free(ctrl, tile);
    EXPECT_EQ(memory, (Values{1, 0, 0}));
}

TEST_P(Wraps, NeedNoAlignmentAndMayShareAPage) {
    constexpr int count = 100'003;
    memory = sequence(2 * count + 2);
    const Tile first = Ctrl_Wrap(uint32_t, &memory[1], hitNewShapeSize(count));
    const Tile second = Ctrl_Wrap(uint32_t, &memory[1 + count], hitNewShapeSize(count));
    Values expected = memory;
    for (int i = 1; i <= count; i++)
        expected[count + i] = 3 * expected[count + i] + expected[i];
    blend(ctrl, first, second);
    Ctrl_Free(ctrl, first, second);
    EXPECT_TRUE(memory == expected);
}

TEST_P(Wraps, MustNotOverlap) {
    own(wrap());
    const HitShape one = hitNewShapeSize(1);
    EXPECT_ERROR(Ctrl_Wrap(uint32_t, &memory[2], one), CTRL_ERROR_INVALID, "overlap");
}

TEST_P(Wraps, NeedMemory) {
    const HitShape one = hitNewShapeSize(1);
    EXPECT_ERROR(Ctrl_Wrap(uint32_t, nullptr, one), CTRL_ERROR_INVALID, "NULL|null");
}

} // namespace
} // namespace ctrl::test
