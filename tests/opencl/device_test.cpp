// What is particular to OpenCL devices, through the public API.
#include "opencl/kernels.h"

#include <gmock/gmock.h>

#include <numeric>

CTRL_FUNCTION(void put(int *to, int value) { *to = value; });
CTRL_KERNEL_PROTO(mark_ends, 1, GENERIC, 1, OUT, HitTile_int, out);
CTRL_KERNEL(mark_ends, GENERIC, KHitTile_int out, {
    if (threadId.x == 0 || threadId.y == 0)
        return put(&hit(out, threadId.x, threadId.y), 1);
    if (threadId.x == threadCount.x - 1 || threadId.y >= threadCount.y - 2)
        return;
    hit(out, threadId.x, threadId.y) = 2;
});

namespace ctrl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Opencl : public testing::Test {
  protected:
    void SetUp() override {
        Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
        ctrl = Ctrl_Open("opencl:0", CTRL_POLICY_ASYNC);
        if (!ctrl)
            GTEST_SKIP() << Ctrl_LastError();
    }

    void TearDown() override {
        if (!ctrl)
            return;
        for (const HitTile_int &tile : tiles_)
            Ctrl_Free(ctrl, tile);
        EXPECT_EQ(Ctrl_Destroy(ctrl), CTRL_OK) << Ctrl_LastError();
    }

    // Holds 1, 2, 3, ...
    HitTile_int counting(HitShape shape) {
        const HitTile_int tile = tiles_.emplace_back(Ctrl_Alloc(ctrl, int, shape));
        std::iota(hit_tileData(tile), hit_tileData(tile) + tile.view.last + 1, 1);
        return tile;
    }

    static std::vector<int> values(const HitTile_int &tile) {
        const int *data = hit_tileData(tile);
        return {data, data + tile.view.last + 1};
    }

    PCtrl ctrl = nullptr;

  private:
    std::vector<HitTile_int> tiles_;
};

#define LAUNCH(...) ASSERT_EQ(Ctrl_Launch(ctrl, __VA_ARGS__), CTRL_OK) << Ctrl_LastError()

TEST_F(Opencl, PointersReachEveryKindOfMemory) {
    const HitTile_int out = counting(hitNewShapeSize(8));
    LAUNCH(use_pointers, Ctrl_Threads(1), counting(hitNewShapeSize(2, 3)), out);
    EXPECT_THAT(values(out), ElementsAre(15, 600, 10, 6, 6, 200, 6, 5));
}

TEST_F(Opencl, AReturnEndsOneThreadWhereverItIsInItsRow) {
    for (const int rows : {1, 4, 7})
        for (const int cols : {1, 3, 5, 63, 64, 65, 130}) {
            const HitTile_int out = counting(hitNewShapeSize(rows, cols));
            std::vector<int> expected = values(out);
            for (int i = 0; i < rows; i++)
                for (int j = 0; j < cols; j++)
                    if (i == 0 || j == 0 || (i < rows - 1 && j < cols - 2))
                        expected[i * cols + j] = i == 0 || j == 0 ? 1 : 2;
            LAUNCH(mark_ends, Ctrl_Threads(rows, cols), out);
            EXPECT_EQ(values(out), expected) << rows << " by " << cols;
        }
}

TEST_F(Opencl, OneDeclarationMayReachSeveralKindsOfMemory) {
    const HitTile_int out = counting(hitNewShapeSize(4));
    LAUNCH(mix_declarators, Ctrl_Threads(1), out);
    EXPECT_THAT(values(out), ElementsAre(2, 7, 3, 'e'));
}

TEST_F(Opencl, UsersMayTakeItsNames) {
    const HitTile_int out = counting(hitNewShapeSize(4));
    LAUNCH(use_taken_names, Ctrl_Threads(1), 0xE0000000, out);
    EXPECT_THAT(values(out), ElementsAre(15, 23, 3, 1));
}

TEST_F(Opencl, BoolsAreValuesAndElements) {
    std::array flags{false, true, false};
    const HitTile_bool tile = Ctrl_Wrap(bool, flags.data(), hitNewShapeSize(3));
    LAUNCH(flip, Ctrl_Threads(3), true, tile);
    LAUNCH(flip, Ctrl_Threads(1), false, tile);
    Ctrl_Free(ctrl, tile);
    EXPECT_THAT(flags, ElementsAre(true, false, true));
}

TEST_F(Opencl, ThreadsOutsideTheSpaceWriteNothingThroughPointers) {
    const HitTile_int out = counting(hitNewShapeSize(8));
    const HitTile_int threads = counting(hitNewShapeSize(1));
    LAUNCH(sum_groups, Ctrl_Threads(6), counting(hitNewShapeSize(6)), out, threads);
    EXPECT_THAT(values(out), ElementsAre(10, 10, 10, 10, 11, 11, 7, 8));
    EXPECT_EQ(hit(threads, 0), 6);
}

TEST_F(Opencl, ItsOwnKindHasTheWholeDialect) {
    const HitTile_int total = counting(hitNewShapeSize(1));
    LAUNCH(use_dialect, Ctrl_Threads(12), counting(hitNewShapeSize(12)), total);
    EXPECT_EQ(hit(total, 0), 1 + 4 * (1 + 1 + 2));
}

TEST_F(Opencl, ArgumentsMayPassTheDevicesLimit) {
    const HitTile_int all = counting(hitNewShapeSize(12));
    const HitTile_int out = counting(hitNewShapeSize(1));
    const auto at = [&](int i) { return Ctrl_Select(int, all, hitShape((i, i))); };
    for (int round = 0; round < 3; round++)
        LAUNCH(add_twelve, Ctrl_Threads(1), at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7),
               at(8), at(9), at(10), at(11), out);
    EXPECT_EQ(hit(out, 0), 1 + 3 * 78);
}

TEST_F(Opencl, WrapsMayBeUnalignedAdjacentOrEmpty) {
    alignas(8) std::array<char, 8> bytes{};
    const HitTile_char first = Ctrl_Wrap(char, &bytes[1], hitNewShapeSize(2));
    const HitTile_char second = Ctrl_Wrap(char, &bytes[3], hitNewShapeSize(3));
    const HitTile_char empty = Ctrl_Wrap(char, &bytes[7], hitNewShapeSize(0));
    LAUNCH(raise_bytes, Ctrl_Threads(2), first);
    LAUNCH(raise_bytes, Ctrl_Threads(3), second);
    LAUNCH(raise_bytes, Ctrl_Threads(0), empty);
    hit(second, 1) = 40;
    LAUNCH(raise_bytes, Ctrl_Threads(3), second);
    Ctrl_Free(ctrl, first, second, empty);
    EXPECT_THAT(bytes, ElementsAre(0, 1, 1, 2, 41, 2, 0, 0));
}

TEST_F(Opencl, ATileAboveTheLargestAllocationIsRefused) {
    const std::int64_t bytes = Ctrl_Device(ctrl).memory / 10 * 9;
    const HitTile_char huge = Ctrl_Alloc(ctrl, char, hitNewShapeSize(bytes));
    if (!huge.data)
        GTEST_SKIP() << Ctrl_LastError();
    const CtrlStatus status =
        Ctrl_Launch(ctrl, raise_bytes, Ctrl_Threads(1), Ctrl_Select(char, huge, hitShape((0, 0))));
    const std::string error = Ctrl_LastError();
    Ctrl_Free(ctrl, huge);
    if (status == CTRL_OK)
        GTEST_SKIP() << "the device allocates most of its memory at once";
    EXPECT_EQ(status, CTRL_ERROR_NO_MEMORY);
    EXPECT_THAT(error, HasSubstr("largest allocation"));
}

} // namespace
} // namespace ctrl::test
