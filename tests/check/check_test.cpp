// CTRL_CHECK=1, through a controller of each device and of a group.
#include "check/kernels.h"
#include "conformance/fixture.hpp"

CTRL_DECLARE(template <class T> void bump(T &value) { value += std::max<T>(value, 1); });
CTRL_KERNEL_PROTO(bump_input, 1, GENERIC, 1, IN, HitTile_uint32_t, from);
#line 10 "user.cpp"
CTRL_KERNEL(bump_input, GENERIC, KHitTile_uint32_t from, { bump(hit(from, threadId.x + 2)); });
#line 10 "check_test.cpp"

namespace ctrl::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

const bool switched_on = setenv("CTRL_CHECK", "1", 1) == 0;

std::vector<Target> devices_and_a_group() {
    std::vector<Target> all = targets({CTRL_POLICY_ASYNC});
    all.push_back({"cpu", CTRL_POLICY_SYNC});
    for (const std::string &device : devices_under_test())
        if (device.starts_with("cuda") || device == "mock:0")
            all.push_back({"cpu+" + device, CTRL_POLICY_ASYNC});
    return all;
}

class Check : public Conformance {
  protected:
    void SetUp() override {
        Conformance::SetUp();
        from = make(hitNewShapeSize(4, 6), 100);
        to = make(hitNewShapeSize(4, 6));
        total = make(hitNewShapeSize(1));
    }

    // What became of the request that has just been issued: "" if it went well.
    std::string finding(CtrlStatus issued) {
        const Outcome result = ATTEMPT(issued == CTRL_OK ? Ctrl_GlobalSync(ctrl) : issued);
        if (result.status != CTRL_OK) {
            EXPECT_EQ(result.status, CTRL_ERROR_TASK) << result.text;
            EXPECT_OK(Ctrl_Discard(ctrl, to, total));
        }
        return result.text;
    }

    static bool runs_host_code() { return device().starts_with("cpu") || device() == "mock:0"; }

    Tile from{}, to{}, total{};
};
INSTANTIATE_TEST_SUITE_P(, Check, testing::ValuesIn(devices_and_a_group()),
                         testing::PrintToStringParamName());

#define POKE(kernel, ...) Ctrl_Launch(ctrl, kernel, Ctrl_Threads(4, 6), from, to, __VA_ARGS__)
#define POKE_OR_SKIP(kernel) LAUNCH_OR_SKIP(ctrl, kernel, Ctrl_Threads(4, 6), from, to, 1, 2, 1, 2)

TEST_P(Check, EachDimensionHasItsOwnBounds) {
    POKE_OR_SKIP(poke);
    EXPECT_EQ(finding(POKE(poke, 3, 5, 0, 0)), "");
    EXPECT_EQ(hitGet(to, 0, 0), 123U);
    EXPECT_THAT(finding(POKE(poke, 0, 6, 0, 0)),
                testing::AllOf(HasSubstr("kernel 'poke'"),
                               EndsWith("user.c:11: thread (1, 2) reads element (0, 6) of tile "
                                        "'from', which has 4 x 6 elements: the index is out of "
                                        "bounds")));
    EXPECT_THAT(finding(POKE(poke, 0, 0, 1, -1)),
                HasSubstr("user.c:23: thread (1, 2) writes element (1, -1) of tile 'to'"));
    EXPECT_THAT(finding(POKE(poke, 0, 0, INT64_MAX, 0)),
                HasSubstr("writes element (9223372036854775807, 0)"));
}

TEST_P(Check, AFindingPoisonsTheOutputsAndHarmsNothingElse) {
    POKE_OR_SKIP(poke);
    const Tile whole = make(hitNewShapeSize(6, 6), 1);
    const Tile top = Ctrl_Select(uint32_t, whole, hitShape((0, 3), (0, 5)));
    const Tile rest = Ctrl_Select(uint32_t, whole, hitShape((4, 5), (0, 5)));
    EXPECT_THAT(finding(Ctrl_Launch(ctrl, poke, Ctrl_Threads(4, 6), from, top, 0, 0, 4, 0)),
                HasSubstr("out of bounds"));
    EXPECT_ERROR(Ctrl_ReadTile(ctrl, top), CTRL_ERROR_TASK, "user.c:23");
    EXPECT_EQ(values(rest), sequence(12, 25));
}

TEST_P(Check, OneIndexCountsThroughADenseTileAlone) {
    LAUNCH_OR_SKIP(ctrl, read_flat, Ctrl_Threads(24), from, total);
    EXPECT_EQ(hitGet(total, 0), 24U * 100 + 23 * 12);
    EXPECT_THAT(finding(Ctrl_Launch(ctrl, read_flat, Ctrl_Threads(25), from, total)),
                HasSubstr("user.c:101: thread (24) reads element (24) of tile 'from'"));
    const Tile left = Ctrl_Select(uint32_t, from, hitShape((0, 3), (0, 2)));
    EXPECT_THAT(finding(Ctrl_Launch(ctrl, read_flat, Ctrl_Threads(4), left, total)),
                HasSubstr("element (3) of tile 'from', which is a view with gaps"));
    const Tile empty = make(hitNewShapeSize(4, 0));
    EXPECT_THAT(finding(Ctrl_Launch(ctrl, read_flat, Ctrl_Threads(1), empty, total)),
                HasSubstr("which has 4 x 0 elements"));
}

TEST_P(Check, EveryFormOfWriteToAnInputIsFound) {
    const HitTile_Cell cells = own(Ctrl_Alloc(ctrl, Cell, hitNewShapeSize(3)));
    LAUNCH_OR_SKIP(ctrl, write_input, Ctrl_Threads(1), cells, total, 0);
    EXPECT_EQ(hitGet(total, 0), 1U);
    const auto write = [&](int how) {
        return finding(Ctrl_Launch(ctrl, write_input, Ctrl_Threads(1), cells, total, how));
    };
    const std::string fault = " writes element (2) of tile 'cells', which is IN: make it OUT or IO";
    for (int how = 1; how <= 4; how++)
        EXPECT_THAT(write(how),
                    EndsWith("user.c:" + std::to_string(71 + 2 * how) + ": thread (0)" + fault));
    // These go through a pointer, so their line is the kernel's.
    for (int how = 5; how <= 6; how++)
        EXPECT_THAT(write(how), testing::AllOf(HasSubstr("user.c:"), EndsWith(": it" + fault)));
    EXPECT_EQ(hitGet(cells, 2).count, 0);
    EXPECT_EQ(hitGet(cells, 2).sums[1], 0);
}

TEST_P(Check, ACxxBodyIsCheckedToo) {
    if (!runs_host_code())
        GTEST_SKIP() << "the body is C++ that only the host takes";
    const auto bump = [&](int threads) {
        return finding(Ctrl_Launch(ctrl, bump_input, Ctrl_Threads(threads), total));
    };
    EXPECT_THAT(bump(1), HasSubstr("user.cpp:10: thread (0) reads element (2) of tile 'from'"));
    EXPECT_THAT(finding(Ctrl_Launch(ctrl, bump_input, Ctrl_Threads(1), from)),
                HasSubstr("user.cpp:10: it writes element (0, 2) of tile 'from', which is IN"));
}

TEST_P(Check, AHaloIsReadAndNotWritten) {
    POKE_OR_SKIP(poke_near);
    EXPECT_EQ(finding(POKE(poke_near, 0, 3, 1, 2)), "");
    EXPECT_THAT(finding(POKE(poke_near, 1, 4, 1, 2)),
                EndsWith("user.c:33: thread (1, 2) reads element (1, 4) of tile 'from', and "
                         "CTRL_KERNEL_ACCESS allows it (0, 1) to (2, 3): declare a wider pattern"));
    EXPECT_THAT(finding(POKE(poke_near, 1, 2, 2, 2)),
                HasSubstr("writes element (2, 2) of tile 'to', and CTRL_KERNEL_ACCESS allows it "
                          "(1, 2) to (1, 2)"));
}

// Its file is built with CTRL_CHECKED, which a device's compiler must not notice.
TEST_P(Check, RowsAndColumnsBindOneDimension) {
    POKE_OR_SKIP(poke_lines);
    EXPECT_EQ(finding(POKE(poke_lines, 1, 5, 3, 2)), "");
    EXPECT_THAT(finding(POKE(poke_lines, 2, 2, 3, 2)),
                HasSubstr("rebuilt.c:33: thread (1, 2) reads element (2, 2) of tile 'from'"));
    EXPECT_THAT(finding(POKE(poke_lines, 1, 2, 1, 3)), HasSubstr("allows it (0, 2) to (3, 2)"));
}

TEST_P(Check, OneTileGivenTwiceKeepsEachParametersRules) {
    POKE_OR_SKIP(poke_near);
    const auto in_place = [&](int k) {
        return finding(Ctrl_Launch(ctrl, poke_near, Ctrl_Threads(4, 6), from, from, 0, 1, k, 2));
    };
    EXPECT_EQ(in_place(1), "");
    EXPECT_EQ(hitGet(from, 1, 2), 101U);
    EXPECT_THAT(in_place(0), HasSubstr("writes element (0, 2) of tile 'to'"));
}

TEST_P(Check, ABlockOfALaunchIsChecked) {
    const char *signature = "shift(IN int from HALO(1), OUT int to BLOCK)";
    const CtrlPrototype *shift = ctrl_define_generic(
        CTRL_HERE, signature, nullptr, "hit(to, threadId.x) = hit(from, 2 * threadId.x);");
    ASSERT_NE(shift, nullptr) << Ctrl_LastError();
    const Tile line = make(hitNewShapeSize(8), 10), result = make(hitNewShapeSize(8));
    const Tile arguments[] = {line, result};
    const Ctrl_Thread threads = Ctrl_Threads(8);
    const auto run = [&](std::int64_t x) {
        return ctrl_launch_block(CTRL_HERE, ctrl, shift, &threads, {x, 0, 0}, {x + 1, 1, 1},
                                 arguments, nullptr);
    };
    if (ATTEMPT(run(1)).status == CTRL_ERROR_NO_KERNEL)
        GTEST_SKIP() << device() << " runs no kernel from text";
    EXPECT_EQ(values(result), (Values{0, 12, 0, 0, 0, 0, 0, 0}));
    EXPECT_THAT(finding(run(2)), HasSubstr("thread (2) reads element (4) of tile 'from', and"));
}

// The space is ragged, so extra threads run, and they index past both tiles.
TEST_P(Check, AWorkGroupSharesItsReachAndItsExtraThreadsAreHarmless) {
    POKE_OR_SKIP(poke_in_groups);
    EXPECT_EQ(finding(POKE(poke_in_groups, 0, 1, 0, 3)), "");
    Values expected(24);
    expected[3] = 101;
    expected[8] = 108;
    EXPECT_EQ(values(to), expected);
    EXPECT_THAT(finding(POKE(poke_in_groups, 0, 4, 0, 3)),
                HasSubstr("user.c:55: thread (1, 3) reads element (0, 4) of tile 'from', and "
                          "CTRL_KERNEL_ACCESS allows it (0, 0) to (1, 3)"));
    EXPECT_THAT(finding(POKE(poke_in_groups, 0, 0, 4, 0)),
                HasSubstr("user.c:58: thread (1, 2) writes element (4, 0) of tile 'to'"));
}

TEST_P(Check, AKernelFromTextHasItsLines) {
    const CtrlText declarations{"#define NEXT(i) ((i) + 1)\n"
                                "int after(HitTile_int t, long i) {\n"
                                "    return hit(t, NEXT(i));\n"
                                "}",
                                {"helpers.h", 5}};
    const CtrlKernelBody body{CTRL_KIND_GENERIC,
                              {"int next = after(a, threadId.x);\n"
                               "\n"
                               "hit(b, threadId.x + by) = next;",
                               {"script.py", 40}}};
    const CtrlPrototype *kernel =
        ctrl_define(CTRL_HERE, "step(IN int a, OUT int b, long by)", &declarations, &body, 1);
    ASSERT_NE(kernel, nullptr) << Ctrl_LastError();
    const auto run = [&](std::int64_t count, std::int64_t by) {
        const struct {
            Tile a, b;
            std::int64_t by;
        } arguments{from, to, by};
        const Ctrl_Thread threads = Ctrl_Threads(count);
        return ctrl_launch(CTRL_HERE, ctrl, kernel, &threads, &arguments);
    };
    if (ATTEMPT(run(23, 1)).status == CTRL_ERROR_NO_KERNEL)
        GTEST_SKIP() << device() << " runs no kernel from text";
    EXPECT_EQ(hitGet(to, 3, 5), 123U);
    EXPECT_THAT(finding(run(24, 0)), HasSubstr("helpers.h:7: thread (23) reads element (24)"));
    EXPECT_THAT(finding(run(23, 2)), HasSubstr("script.py:42: thread (22) writes element (24)"));
}

TEST_P(Check, ACpuKernelFromTextKeepsItsHeaders) {
    const CtrlText declarations{"#include <string.h>", {}};
    const CtrlKernelBody body{CTRL_KIND_CPU, {"hit(b, strlen(\"seven\")) = 1;", {}}};
    const CtrlPrototype *kernel =
        ctrl_define(CTRL_HERE, "mark(OUT int b)", &declarations, &body, 1);
    ASSERT_NE(kernel, nullptr) << Ctrl_LastError();
    if (!runs_host_code())
        GTEST_SKIP() << device() << " runs no code of the host's";
    const Ctrl_Thread one = Ctrl_Threads(1);
    EXPECT_THAT(finding(ctrl_launch(CTRL_HERE, ctrl, kernel, &one, &total)),
                HasSubstr("<body of mark>:1: thread (0) writes element (5) of tile 'b'"));
}

TEST_P(Check, AHostTaskThatWritesItsInputIsNamed) {
    const Tile view = Ctrl_Select(uint32_t, from, hitShape((1, 3), (1, 5, 2)));
    EXPECT_THAT(finding(Ctrl_HostTask(ctrl, scribble, view, total)),
                testing::AllOf(HasSubstr("host task 'scribble'"),
                               EndsWith("user.c:120: it writes element (1, 2) of tile 'table', "
                                        "which is IN: make it OUT or IO")));
    EXPECT_THAT(finding(Ctrl_HostTask(ctrl, scribble_checked, from)),
                HasSubstr("rebuilt.c:42: it writes element (1, 2) of tile 'table'"));
    EXPECT_EQ(values(from), sequence(24, 100));
}

TEST_P(Check, AClosureThatWritesItsInputIsNamed) {
    const auto run = [](void *, const CtrlTile *tiles, int) {
        static_cast<std::uint32_t *>(tiles[0].data)[23] = 0;
    };
    const CtrlClosure closure{"erase", run, nullptr, nullptr};
    const CtrlTile tile = ctrl_untyped_uint32_t(from);
    const CtrlRole role = CTRL_ROLE_IN;
    EXPECT_THAT(finding(ctrl_host_closure(CTRL_HERE, ctrl, 0, &closure, &tile, &role, 1)),
                testing::AllOf(HasSubstr("host task 'erase'"),
                               HasSubstr("writes element (3, 5) of tile '1'")));
}

TEST_P(Check, ALibraryKernelThatWritesItsInputIsNamed) {
    if (!device().starts_with("cpu"))
        GTEST_SKIP() << "only the CPU's library kernels are checked";
    EXPECT_THAT(finding(Ctrl_Launch(ctrl, clear_in_library, Ctrl_Threads(1), from)),
                HasSubstr("user.c:110: it writes element (1, 1) of tile 'table'"));
}

TEST_P(Check, ARebuiltHostTaskHasItsIndicesChecked) {
    EXPECT_EQ(finding(Ctrl_HostTask(ctrl, store_at, to, 3, 5)), "");
    EXPECT_EQ(hitGet(to, 3, 5), 777U);
    EXPECT_THAT(finding(Ctrl_HostTask(ctrl, store_at, to, 0, 6)),
                HasSubstr("rebuilt.c:51: it uses element (0, 6) of tile 'table', which has 4 x 6"));
    EXPECT_EQ(finding(Ctrl_HostTask(ctrl, store_in_corner, to, 1)), "");
    EXPECT_THAT(finding(Ctrl_HostTask(ctrl, store_in_corner, to, 2)),
                HasSubstr("rebuilt.c:62: it uses element (0, 2) of a view of tile 'table'"));
}

TEST_P(Check, ARebuiltKernelIsCheckedWithoutItsText) {
    if (!runs_host_code())
        GTEST_SKIP() << device() << " runs no code of the host's";
    EXPECT_EQ(finding(POKE(poke_on_cpu, 2, 3, 3, 5)), "");
    EXPECT_EQ(hitGet(to, 3, 5), 115U);
    EXPECT_THAT(finding(POKE(poke_on_cpu, 3, 3, 0, 0)),
                HasSubstr("rebuilt.c:13: thread (1, 2) uses element (3, 3) of tile 'from', and"));
    // Every member of a group compiles the kernel, and a real device knows no global of the host's.
    if (device().find('+') == std::string::npos) {
        EXPECT_THAT(finding(POKE(poke_with_global, 0, 0, 0, 6)),
                    HasSubstr("rebuilt.c:23: thread (1, 2) uses element (0, 6) of tile 'to'"));
    }
}

TEST(CheckDeathTest, RebuiltPlainCodeEndsTheProcess) {
    const Tile table = hitNewTile(uint32_t, hitNewShapeSize(2, 3));
    EXPECT_EQ(read_outside_a_task(table, 2), 0U);
    EXPECT_EXIT(read_outside_a_task(table, 3), testing::ExitedWithCode(1),
                "rebuilt.c:71: .* element \\(0, 3\\) of a tile, which has 2 x 3 elements");
    hit_tileFree(table);
}

} // namespace
} // namespace ctrl::test
