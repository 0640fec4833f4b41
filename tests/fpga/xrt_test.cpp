// AMD's binaries through the real XRT. In its noop mode kernels do not run, but it enforces its
// rules on programs, banks and compute units.
#include "fpga/fixture.hpp"
#include "support/paths.hpp"

CTRL_KERNEL_PROTO(not_for_boards, 1, GENERIC, 1, OUT, HitTile_int, out);
CTRL_KERNEL(not_for_boards, GENERIC, KHitTile_int out, { hit(out, 0) = 1; });

namespace ctrl::test {

std::vector<std::string> take_broken_rules() {
    return {};
}

const char *OnFpga::choose_runtime() {
    const std::filesystem::path folder = program_folder() / BIN_TO_BINARIES;
    setenv("XCL_EMULATION_MODE", "noop", 1);
    setenv("XILINX_XRT", (folder / "xrt").c_str(), 1);
    setenv("OCL_ICD_VENDORS", (folder / "xrt").c_str(), 1);
    setenv("CTRL_FPGA_PATH", folder.c_str(), 1);
    return "XRT";
}

namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

FPGA_SUITE(Xrt);

TEST_P(Xrt, LoadsSwitchesAndLaunches) {
    const HitTile_int tile = make(hitNewShapeSize(2, 8), 1);
    const Ctrl_Thread all = Ctrl_Threads(2, 8);
    Ctrl_Launch(ctrl, transform, all, (Affine{1, 0}), tile);
    log("loads");
    for (int round = 0; round < 10; round++) {
        Ctrl_Launch(ctrl, stamp, all, tile);
        Ctrl_Launch(ctrl, transform, Ctrl_Threads(1, 7), (Affine{1, 0}), tile);
        Ctrl_Launch(ctrl, total, all, (Affine{1, 0}), tile, make(hitNewShapeSize(1)));
    }
    EXPECT_EQ(log("loads").size(), 20U);
    EXPECT_EQ(values(tile), sequence(16, 1));
}

TEST_P(Xrt, TheVariantWithTheMostUnitsRunsOnAllOfThem) {
    Ctrl_Launch(ctrl, stamp, Ctrl_Threads(4, 16), make(hitNewShapeSize(4, 16)));
    EXPECT_THAT(
        log("runs"),
        ElementsAre(
            "stamp_ctrl:{stamp_ctrl_1,stamp_ctrl_2} of stamp_SIMD-1-8x2x1_CU-2_emu_Ctrl.xclbin"));
}

TEST_P(Xrt, ATileFollowsItsArgumentsBank) {
    const HitTile_int a = make(hitNewShapeSize(5000), 0), b = make(hitNewShapeSize(5000), 7);
    Ctrl_Launch(ctrl, cross_banks, one, a, b);
    log("places");
    Ctrl_Launch(ctrl, cross_banks, one, a, b);
    EXPECT_THAT(log("places"), ElementsAre());
    Ctrl_Launch(ctrl, cross_banks, one, b, a);
    EXPECT_THAT(log("places"), ElementsAre(HasSubstr("bank 1"), HasSubstr("bank 2")));
    EXPECT_EQ(values(a), sequence(5000, 0));
    EXPECT_EQ(values(b), sequence(5000, 7));
    EXPECT_THAT(failure(Ctrl_Launch(ctrl, cross_banks, one, a, a)),
                HasSubstr("another memory bank"));
}

TEST_P(Xrt, ViewsMoveRowByRowToAndFromAPlacedTile) {
    const HitTile_int tile = make(hitNewShapeSize(6, 8), 0);
    const HitTile_int view = Ctrl_Select(int, tile, hitShape((1, 4), (2, 5)));
    Ints expected = values(tile);
    Ctrl_Launch(ctrl, stamp, Ctrl_Threads(6, 8), tile);
    hit(view, 3, 1) = expected[4 * 8 + 3] = -1;
    Ctrl_Launch(ctrl, stamp, Ctrl_Threads(6, 8), tile);
    EXPECT_EQ(values(tile), expected);
    Ctrl_Discard(ctrl, tile);
    Ctrl_Launch(ctrl, stamp, Ctrl_Threads(4, 4), view);
    Ctrl_Launch(ctrl, stamp, Ctrl_Threads(6, 8), tile);
    EXPECT_THAT(values(tile), Each(0));
}

TEST_P(Xrt, LaunchesANativeKernel) {
    const HitTile_int from = make(hitNewShapeSize(1032), 0), to = make(hitNewShapeSize(8));
    Ctrl_Launch(ctrl, native_add, Ctrl_Threads(8), from, 1, to);
    EXPECT_THAT(log("runs"), ElementsAre(HasSubstr("_emu_Ref.xclbin")));
    const HitTile_int later = Ctrl_Select(int, from, hitShape((1024, 1031)));
    EXPECT_THAT(failure(Ctrl_Launch(ctrl, native_add, Ctrl_Threads(8), later, 1, to)),
                HasSubstr("where its tile does"));
    Ctrl_Launch(ctrl, stamp, one, make(hitNewShapeSize(1, 1)));
    EXPECT_THAT(log("loads"), ElementsAre(HasSubstr("stamp_")));
}

TEST_P(Xrt, AGenericKernelIsNotBuiltOnDemand) {
    EXPECT_THAT(
        failure(Ctrl_Launch(ctrl, not_for_boards, one, make(hitNewShapeSize(1)))),
        AllOf(HasSubstr("not_for_boards_emu_Ctrl.xclbin"),
              HasSubstr("xrt_test.cpp --kernel not_for_boards --vendor amd --board BOARD")));
    EXPECT_EQ(Ctrl_LastStatus(), CTRL_ERROR_NO_KERNEL);
}

} // namespace
} // namespace ctrl::test
