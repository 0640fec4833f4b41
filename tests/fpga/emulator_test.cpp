// Kernels and their binaries, on Intel's emulator.
#include "fpga/fixture.hpp"
#include "support/paths.hpp"

#include <atomic>

// The device has no such variable.
static const int host_only = 3;
CTRL_KERNEL_PROTO(uses_host_constant, 1, GENERIC, 1, OUT, HitTile_int, out);
CTRL_KERNEL(uses_host_constant, GENERIC, KHitTile_int out, { hit(out, 0) = host_only; });

CTRL_KERNEL_PROTO(never_built, 1, FPGA, 1, OUT, HitTile_int, out);

CTRL_KERNEL_PROTO(reach_far, 1, GENERIC, 1, IO, HitTile_Byte, tile);
CTRL_KERNEL(reach_far, GENERIC, KHitTile_Byte tile, { hit(tile, threadId.x) += 7; });

CTRL_KERNEL_ACCESS(tell_group, tile, CTRL_BLOCK);

CTRL_HOST_TASK_PROTO(hold_back, 2, INVAL, std::atomic<bool> *, released, IO, HitTile_int, tile);
CTRL_HOST_TASK(hold_back, std::atomic<bool> *released, HitTile_int) {
    released->wait(false);
}

namespace ctrl::test {

const char *OnFpga::choose_runtime() {
    setenv("CL_CONFIG_CPU_EMULATE_DEVICES", "2", 1);
    setenv("CTRL_FPGA_PATH", (program_folder() / BIN_TO_BINARIES).c_str(), 1);
    return "Intel's emulator";
}

namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

FPGA_SUITE(Forms);

TEST_P(Forms, ARaggedSpaceLeavesTheRestOfTheTileAlone) {
    const HitTile_int tile = make(hitNewShapeSize(4, 6, 11), -1000);
    const HitTile_int view = Ctrl_Select(int, tile, hitShape((1, 3), (0, 5), (1, 10)));
    Ints expected = values(tile);
    Ctrl_Launch(ctrl, number, Ctrl_Threads(3, 5, 9), (Affine{2, 7}), view);
    for (int n = 0; n < 3 * 5 * 9; n++)
        expected[(n / 45 + 1) * 66 + n / 9 % 5 * 11 + n % 9 + 1] = 2 * n + 7;
    EXPECT_EQ(values(tile), expected);
}

TEST_P(Forms, ASpaceOfLowerRankThanTheKernelsKeepsItsMeaning) {
    const HitTile_int tile = make(hitNewShapeSize(5, 1, 1));
    Ctrl_Launch(ctrl, number, Ctrl_Threads(5), (Affine{1, 1}), tile);
    EXPECT_EQ(values(tile), sequence(5, 1));
}

TEST_P(Forms, ATaskTakesTypedefsBoolsAndStridedViews) {
    std::array<Byte, 6> bytes{1, 0, 2, 0, 200, 0};
    const HitTile_Byte all = Ctrl_Wrap(Byte, bytes.data(), hitNewShapeSize(6));
    const HitTile_int to = make(hitNewShapeSize(3));
    Ctrl_Launch(ctrl, widen, Ctrl_Threads(3), Ctrl_Select(Byte, all, hitShape((0, 5, 2))), true, 4,
                to);
    EXPECT_THAT(values(to), ElementsAre(-216, -232, -3400));
    Ctrl_Free(ctrl, all);
}

TEST_P(Forms, OpenClsOwnIndicesPutTheLastDimensionFirst) {
    const HitTile_int tile = make(hitNewShapeSize(4, 6));
    Ctrl_Launch(ctrl, by_axes, Ctrl_Threads(3, 5), tile);
    Ints expected;
    for (int n = 0; n < 24; n++)
        expected.push_back(n / 6 < 3 && n % 6 < 5);
    EXPECT_EQ(values(tile), expected);
}

TEST_P(Forms, AKernelWithPointersRefusesARaggedSpace) {
    const HitTile_int tile = make(hitNewShapeSize(16), 0);
    Ctrl_Launch(ctrl, by_pointer, Ctrl_Threads(16), tile);
    EXPECT_EQ(values(tile), sequence(16, 1));
    EXPECT_THAT(failure(Ctrl_Launch(ctrl, by_pointer, Ctrl_Threads(9), tile)),
                AllOf(HasSubstr("by_pointer"), HasSubstr("8x1x1, must divide")));
}

TEST_P(Forms, ThreadsOutsideTheSpaceFillLocalMemory) {
    const HitTile_int from = make(hitNewShapeSize(10), 1), to = make(hitNewShapeSize(12));
    Ctrl_Launch(ctrl, mirror, Ctrl_Threads(10), from, to);
    EXPECT_THAT(values(to), ElementsAre(108, 107, 106, 105, 104, 103, 102, 101, 910, 910, 0, 0));
}

TEST_P(Forms, ATaskReduces) {
    const HitTile_int from = make(hitNewShapeSize(10), 3);
    const HitTile_int sum = make(hitNewShapeSize(1), 99), most = make(hitNewShapeSize(1), 99);
    Ctrl_Launch(ctrl, summarise, Ctrl_Threads(10), from, sum, most);
    EXPECT_EQ(std::pair(hit(sum, 0), hit(most, 0)), std::pair(75, -3));
    Ctrl_Launch(ctrl, summarise, Ctrl_Threads(0), from, sum, most);
    EXPECT_EQ(std::pair(hit(sum, 0), hit(most, 0)), std::pair(0, INT32_MIN));
}

TEST_P(Forms, SixTilesAndThreeValuesFit) {
    const HitTile_int in = make(hitNewShapeSize(2, 3), 0), out = make(hitNewShapeSize(2, 3));
    Ctrl_Launch(ctrl, six_tiles, Ctrl_Threads(2, 3), in, in, in, in, in, out, 100, 2.5F, 4.0);
    EXPECT_EQ(values(out), sequence(6, 110, 5));
}

TEST_P(Forms, GenericKernelsRunFromTheirStoredBinary) {
    const HitTile_int tile = make(hitNewShapeSize(5, 19), 0), sum = make(hitNewShapeSize(1));
    Ctrl_Launch(ctrl, transform, Ctrl_Threads(5, 19), (Affine{3, 1}), tile);
    Ctrl_Launch(ctrl, total, Ctrl_Threads(5, 19), (Affine{1, 1}), tile, sum);
    EXPECT_EQ(values(tile), sequence(95, 1, 3));
    EXPECT_EQ(hit(sum, 0), 3 * 95 * 94 / 2 + 2 * 95);
    EXPECT_THAT(log("runs"), ElementsAre("transform_ctrl of both_SIMD-8-16x16x1_emu_Ctrl.aocx",
                                         "total_ctrl of both_SIMD-8-16x16x1_emu_Ctrl.aocx"));
}

TEST_P(Forms, AGenericKernelThatFailsToCompileNamesItsFile) {
    EXPECT_THAT(failure(Ctrl_Launch(ctrl, uses_host_constant, one, make(hitNewShapeSize(1)))),
                AllOf(HasSubstr("emulator_test.cpp:10"), HasSubstr("host_only")));
    EXPECT_EQ(Ctrl_LastStatus(), CTRL_ERROR_COMPILE);
}

TEST_P(Forms, AViewPastTwoToThe31IsReached) {
    constexpr std::int64_t far = (std::int64_t{1} << 31) + 64;
    const HitTile_Byte huge = Ctrl_Alloc(ctrl, Byte, hitNewShapeSize(far + 3));
    const HitTile_Byte end = Ctrl_Select(Byte, huge, hitShape((far, far + 2)));
    hit(end, 1) = 10;
    Ctrl_Launch(ctrl, reach_far, Ctrl_Threads(2), end);
    EXPECT_THAT((Ints{hit(end, 0), hit(end, 1), hit(end, 2)}), ElementsAre(7, 17, 0));
    Ctrl_Free(ctrl, huge);
}

TEST_P(Forms, ANativeKernelTakesPlainPointers) {
    const HitTile_int from = make(hitNewShapeSize(264), 0), to = make(hitNewShapeSize(8));
    const Ctrl_Thread eight = Ctrl_Threads(8);
    Ctrl_Launch(ctrl, native_add, eight, from, 5, to);
    EXPECT_EQ(values(to), sequence(8, 5));
    Ctrl_Launch(ctrl, native_add, eight, Ctrl_Select(int, from, hitShape((256, 263))), 1, to);
    EXPECT_EQ(values(to), sequence(8, 257));

    const HitTile_int unaligned = Ctrl_Select(int, from, hitShape((1, 8)));
    EXPECT_THAT(failure(Ctrl_Launch(ctrl, native_add, eight, unaligned, 1, to)),
                HasSubstr("multiple of 1024"));
    EXPECT_THAT(
        failure(Ctrl_Launch(ctrl, native_add, Ctrl_Threads(7), from, 1, make(hitNewShapeSize(8)))),
        HasSubstr("must divide"));
}

FPGA_SUITE(Binaries);

TEST_P(Binaries, AMissingOneIsNamedWithItsFoldersAndItsCommand) {
    EXPECT_THAT(failure(Ctrl_Launch(ctrl, never_built, one, make(hitNewShapeSize(1)))),
                AllOf(HasSubstr("never_built_emu_Ctrl.aocx"),
                      HasSubstr(std::getenv("CTRL_FPGA_PATH")),
                      HasSubstr(", " + program_folder().string()),
                      HasSubstr("ctrl fpga build never_built.cl --emulation")));
}

// The variants are 1x1, 1x2, 2x1 and 2x2, and an EXACT 8x1.
TEST_P(Binaries, TheWidestThatSuitsTheLaunchWins) {
    const HitTile_int tile = make(hitNewShapeSize(2, 8));
    Ctrl_Launch(ctrl, stamp, Ctrl_Threads(2, 8), tile);
    Ctrl_Launch(ctrl, stamp, Ctrl_Threads(1, 7), tile);
    EXPECT_THAT(values(tile), ElementsAre(84, 84, 84, 84, 84, 84, 84, 8, 8, 8, 8, 8, 8, 8, 8, 8));
}

TEST_P(Binaries, APinHoldsFromWhereItStandsInTheProgram) {
    const HitTile_int tile = make(hitNewShapeSize(2, 8));
    for (const char *pin :
         {"SIMD-1_CU-1", "simd-2-8x2x1_cu-1", "stamp_SIMD-2-8x2x1_CU-2_emu_Ctrl.aocx",
          static_cast<const char *>(nullptr)}) {
        Ctrl_PinVariant(ctrl, stamp, pin);
        Ctrl_Launch(ctrl, stamp, Ctrl_Threads(2, 8), tile);
    }
    EXPECT_EQ(values(tile), Ints(16, 1248));

    Ctrl_PinVariant(ctrl, stamp, "SIMD-16");
    EXPECT_THAT(
        failure(Ctrl_Launch(ctrl, stamp, Ctrl_Threads(2, 8), tile)),
        AllOf(HasSubstr("pinned to SIMD-16"), HasSubstr("stamp_SIMD-8-8x2x1_emu_Ctrl.aocx")));
    Ctrl_PinVariant(ctrl, stamp, nullptr);
}

TEST_P(Binaries, TilesKeepTheirDataAcrossSwitches) {
    const HitTile_int tile = make(hitNewShapeSize(2, 8));
    const Ctrl_Thread all = Ctrl_Threads(2, 8);
    const std::uint64_t uploaded = Ctrl_Traffic(ctrl).uploaded;
    Ctrl_Launch(ctrl, by_axes, all, tile);
    log("loads");
    Ctrl_Launch(ctrl, stamp, all, tile);
    Ctrl_Launch(ctrl, by_axes, all, tile);
    Ctrl_Launch(ctrl, by_pointer, Ctrl_Threads(16), tile);
    Ctrl_Launch(ctrl, stamp, all, tile);
    EXPECT_THAT(log("loads"),
                ElementsAre(HasSubstr("stamp_"), HasSubstr("forms_"), HasSubstr("stamp_")));
    EXPECT_EQ(values(tile), Ints(16, 208));
    EXPECT_EQ(Ctrl_Traffic(ctrl).uploaded, uploaded);
}

TEST_P(Binaries, OneThatIsPreparedAndNeverRunsDoesNoHarm) {
    const HitTile_int tile = make(hitNewShapeSize(2, 8));
    Ctrl_Launch(ctrl, by_axes, Ctrl_Threads(2, 8), tile);
    Ctrl_Launch(ctrl, stamp, Ctrl_Threads(0, 8), tile);
    Ctrl_Launch(ctrl, by_axes, Ctrl_Threads(2, 8), tile);
    EXPECT_EQ(values(tile), Ints(16, 2));
}

TEST_P(Binaries, ReadyWorkForTheLoadedOneGoesFirst) {
    PCtrl async = Ctrl_Open("fpga:0", CTRL_POLICY_ASYNC);
    const HitTile_int gate = make(hitNewShapeSize(8));
    std::vector<HitTile_int> tiles(24);
    for (HitTile_int &tile : tiles) {
        tile = make(hitNewShapeSize(8));
        Ctrl_Launch(ctrl, mirror, Ctrl_Threads(8), gate, tile);
    }
    log("loads");

    // All become ready with the gate. The board may hear of the first few before the rest.
    std::atomic<bool> released = false;
    Ctrl_HostTask(async, hold_back, &released, gate);
    for (std::size_t i = 0; i < tiles.size(); i += 2) {
        Ctrl_Launch(async, native_add, Ctrl_Threads(8), gate, 1, tiles[i]);
        Ctrl_Launch(async, mirror, Ctrl_Threads(8), gate, tiles[i + 1]);
    }
    released = true;
    released.notify_all();
    Ctrl_Destroy(async);
    EXPECT_THAT(log("loads"), testing::SizeIs(testing::Le(4)));
    EXPECT_EQ(values(tiles[22]), Ints(8, 1));
}

TEST_P(Binaries, EachBoardHoldsItsOwn) {
    PCtrl second = Ctrl_Open("fpga:1", GetParam());
    const HitTile_int tile = make(hitNewShapeSize(2, 8));
    for (int round = 0; round < 3; round++) {
        if (round == 1) {
            Ctrl_GlobalSync(second);
            log("loads");
        }
        Ctrl_Launch(ctrl, stamp, Ctrl_Threads(2, 8), tile);
        Ctrl_Launch(second, by_axes, Ctrl_Threads(2, 8), tile);
    }
    EXPECT_EQ(values(tile), Ints(16, 999));
    EXPECT_THAT(log("loads"), ElementsAre());
    Ctrl_Destroy(second);
}

TEST_P(Binaries, TwoBoardsShareAnNdrangeInWholeWorkGroups) {
    PCtrl both = Ctrl_Open("fpga:0=1+fpga:1=1", GetParam());
    const HitTile_int tile = make(hitNewShapeSize(13, 6));
    Ctrl_Launch(both, tell_group, Ctrl_Threads(13, 6), tile);
    Ctrl_Destroy(both);
    Ints expected;
    for (int n = 0; n < 13 * 6; n++)
        expected.push_back(n / 6 / 2 + 10 * (n % 6 / 4) + 1300);
    EXPECT_EQ(values(tile), expected);
    EXPECT_THAT(log("runs"), testing::SizeIs(2));
}

FPGA_SUITE(Memory);

TEST_P(Memory, ThreadsOutsideTheSpaceLeaveAWrappedTilesNeighboursAlone) {
    Ints memory(3 * 5 + 2000, 9), expected = memory;
    const HitTile_int tile = Ctrl_Wrap(int, &memory[1], hitNewShapeSize(3, 5));
    Ctrl_Launch(ctrl, by_axes, Ctrl_Threads(3, 5), tile);
    Ctrl_Free(ctrl, tile);
    std::fill_n(&expected[1], 3 * 5, 10);
    EXPECT_EQ(memory, expected);
}

TEST_P(Memory, ANativeKernelTakesUnalignedMemoryAsBothItsTiles) {
    Ints memory = sequence(10, 0);
    const HitTile_int tile = Ctrl_Wrap(int, &memory[1], hitNewShapeSize(8));
    Ctrl_Launch(ctrl, native_add, Ctrl_Threads(8), tile, 20, tile);
    Ctrl_Free(ctrl, tile);
    EXPECT_THAT(memory, ElementsAre(0, 21, 22, 23, 24, 25, 26, 27, 28, 9));
}

TEST_P(Memory, TilesMoveToTheirBanksWithTheirData) {
    if (Ctrl_Device(ctrl).shares_host_memory)
        GTEST_SKIP() << "the host's memory has no banks: set CTRL_OPENCL_MEMORY=copy";
    // A size that no earlier test has left in the pool.
    const int size = GetParam() == CTRL_POLICY_SYNC ? 3000 : 7000;
    const HitTile_int a = make(hitNewShapeSize(size), 0), b = make(hitNewShapeSize(size));
    Ctrl_Launch(ctrl, cross_banks, Ctrl_Threads(size), a, b);
    Ctrl_Launch(ctrl, cross_banks, Ctrl_Threads(size), b, a);
    EXPECT_THAT(log("places"), ElementsAre(HasSubstr("bank 1"), HasSubstr("bank 2")));
    EXPECT_EQ(values(a), sequence(size, 2));
}

// The fixture checks that the driver saw only aligned transfers.
TEST_P(Memory, UnalignedMemoryAndViewsAreMovedRight) {
    constexpr int rows = 2100, cols = 1301;
    Ints memory = sequence(rows * cols + 32, 0), expected = memory;
    const int skew = 1 + (reinterpret_cast<std::uintptr_t>(memory.data() + 1) % 64 == 0);
    const HitTile_int tile = Ctrl_Wrap(int, memory.data() + skew, hitNewShapeSize(rows, cols));
    Ctrl_Launch(ctrl, by_axes, Ctrl_Threads(20, 700),
                Ctrl_Select(int, tile, hitShape((3, 22), (5, 704))));
    Ctrl_GlobalSync(ctrl);
    Ctrl_Launch(ctrl, by_axes, Ctrl_Threads(rows, cols), tile);
    Ctrl_Free(ctrl, tile);
    for (int n = 0; n < rows * cols; n++)
        expected[skew + n] +=
            1 + (n / cols >= 3 && n / cols <= 22 && n % cols >= 5 && n % cols <= 704);
    EXPECT_TRUE(memory == expected);

    const HitTile_int fresh = make(hitNewShapeSize(9, cols));
    Ctrl_Launch(ctrl, by_axes, Ctrl_Threads(7, 700),
                Ctrl_Select(int, fresh, hitShape((1, 7), (5, 704))));
    EXPECT_EQ(std::ranges::count(values(fresh), 1), 7 * 700);
}

} // namespace
} // namespace ctrl::test
