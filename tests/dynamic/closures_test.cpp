// Closures, waits that can be given up, and a thread's own error mode.
#include "dynamic/support.hpp"

#include <thread>

namespace ctrl::test {
namespace {

using Closures = Returning;

struct Counts {
    std::atomic<int> runs{0}, releases{0};
    std::atomic<bool> held{false};
    bool fails = false;

    CtrlStatus issue(PCtrl ctrl, CtrlTile tile, CtrlRole role, int lane = 0) {
        const auto run = [](void *context, const CtrlTile *tiles, int) {
            auto &self = *static_cast<Counts *>(context);
            self.held.wait(true);
            *static_cast<int *>(tiles[0].data) = ++self.runs;
            if (self.fails)
                Ctrl_Fail("as asked");
        };
        const CtrlClosure closure{"count", run,
                                  [](void *of) { static_cast<Counts *>(of)->releases++; }, this};
        return ctrl_host_closure({}, ctrl, lane, &closure, &tile, &role, 1);
    }
};

TEST_F(Closures, AreReleasedOnceWhateverBecomesOfThem) {
    for (const CtrlPolicy policy : {CTRL_POLICY_ASYNC, CTRL_POLICY_SYNC}) {
        PCtrl ctrl = Ctrl_Open("cpu", policy);
        const CtrlTile tile = ctrl_tile_new({}, type_of<int>(), hitNewShapeSize(1));
        Counts good, bad{.fails = true}, dropped, refused;
        EXPECT_DONE(good.issue(ctrl, tile, CTRL_ROLE_OUT));
        EXPECT_REFUSED(refused.issue(ctrl, tile, CTRL_ROLE_IO, -1), "no lane");
        bad.issue(ctrl, tile, CTRL_ROLE_IO);
        dropped.issue(ctrl, tile, CTRL_ROLE_IO, 1);
        EXPECT_REFUSED(ctrl_read_tiles({}, ctrl, &tile, 1), "as asked");
        ctrl_free({}, ctrl, &tile, 1);
        Ctrl_Destroy(ctrl);
        for (const Counts *one : {&good, &bad, &dropped, &refused}) {
            EXPECT_EQ(one->runs, one == &good || one == &bad);
            EXPECT_EQ(one->releases, 1);
        }
    }
}

TEST_F(Closures, CanBeAwaitedForAWhile) {
    PCtrl ctrl = Ctrl_Open("cpu", CTRL_POLICY_ASYNC);
    std::vector<int> memory(1);
    const CtrlTile tile = ctrl_tile_wrap({}, type_of<int>(), memory.data(), hitNewShapeSize(1));
    Counts task{.held = true};
    ASSERT_DONE(task.issue(ctrl, tile, CTRL_ROLE_OUT));
    EXPECT_FALSE(ctrl_await_tiles({}, nullptr, &tile, 1, true, 0));
    EXPECT_FALSE(ctrl_await_tiles({}, ctrl, &tile, 1, false, 0.001));
    EXPECT_FALSE(ctrl_await_sync({}, ctrl, 0.001));
    task.held = false;
    task.held.notify_all();
    EXPECT_TRUE(ctrl_await_sync({}, ctrl, 60));
    EXPECT_TRUE(ctrl_await_tiles({}, nullptr, &tile, 1, true, 0));
    EXPECT_DONE(ctrl_free({}, ctrl, &tile, 1));
    EXPECT_EQ(memory[0], 1);
    EXPECT_DONE(Ctrl_Destroy(ctrl));
}

TEST(ErrorModes, AnInterpreterKeepsItsExitStatus) {
    const auto leave_a_failure = [] {
        Ctrl_SetThreadErrorMode(CTRL_ERRORS_HOSTED);
        static Counts task{.fails = true};
        task.issue(Ctrl_Open("cpu", CTRL_POLICY_ASYNC),
                   ctrl_tile_new({}, type_of<int>(), hitNewShapeSize(1)), CTRL_ROLE_OUT);
        Ctrl_SetThreadErrorMode(CTRL_ERRORS_INHERIT);
        std::exit(0);
    };
    EXPECT_EXIT(leave_a_failure(), testing::ExitedWithCode(0), "warning: at exit.*as asked");
}

TEST(ErrorModes, AThreadsModeIsItsOwn) {
    const auto fail_elsewhere = [] {
        Ctrl_SetThreadErrorMode(CTRL_ERRORS_RETURN);
        Ctrl_GlobalSync(nullptr);
        std::thread([] { Ctrl_Destroy(nullptr); }).join();
    };
    EXPECT_EXIT(fail_elsewhere(), testing::ExitedWithCode(1), "Ctrl_Destroy");
}

} // namespace
} // namespace ctrl::test
