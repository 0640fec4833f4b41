// What happens to work that is in flight when the program ends.
#include "process/backends.hpp"

#include <thread>

CTRL_HOST_TASK_PROTO(print_late, 1, IN, HitTile_uint32_t, tile);
CTRL_HOST_TASK(print_late, HitTile_uint32_t tile) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    std::printf("[%u]", hit(tile, 0));
}

CTRL_HOST_TASK_PROTO(fail_to_write, 0);
CTRL_HOST_TASK(fail_to_write, void) {
    Ctrl_Fail("cannot write the result");
}

namespace ctrl::test {
namespace {

using testing::ExitedWithCode;
using testing::HasSubstr;

void print_one_two_three(PCtrl ctrl) {
    const Tile tile = new_tile(1);
    for (int i = 1; i <= 3; i++) {
        count_up(ctrl, tile, i);
        Ctrl_HostTask(ctrl, print_late, tile);
    }
}

BACKEND_SUITE(Exiting);

TEST_P(Exiting, RunsTheTasksOfAControllerThatIsNeverDestroyed) {
    expect_exit(ExitedWithCode(0), HasSubstr("[1][2][3]"), [] { print_one_two_three(open()); });
}

TEST(Exit, RunsTasksThatAStaticDestructorIssuesAndDoesNotAwait) {
    struct Footer {
        ~Footer() { print_one_two_three(ctrl); }
        PCtrl ctrl = nullptr;
    };
    expect_exit(ExitedWithCode(0), HasSubstr("[1][2][3]"), [] {
        static Footer footer;
        footer.ctrl = open_async("mock:0");
    });
}

// It is made before libctrl's own state, and so destroyed after it.
struct StaticOwner {
    ~StaticOwner() {
        print_one_two_three(ctrl);
        Ctrl_Destroy(ctrl);
    }
    PCtrl ctrl = nullptr;
};

TEST(Exit, LetsAStaticObjectUseAndDestroyItsController) {
    for (const char *device : {"cpu", "mock:0"})
        expect_exit(ExitedWithCode(0), HasSubstr("[1][2][3][1][2][3]"), [=] {
            static StaticOwner owner;
            owner.ctrl = open_async(device);
            print_one_two_three(owner.ctrl);
        });
}

// A real driver has shut down by then, so the destructor asks nothing more of the device.
TEST_P(Exiting, LetsAStaticObjectFreeItsTiles) {
    struct Owner {
        ~Owner() {
            Ctrl_Free(ctrl, tile);
            Ctrl_Destroy(ctrl);
        }
        PCtrl ctrl = nullptr;
        Tile tile{};
    };
    expect_exit(ExitedWithCode(0), HasSubstr("[1][2][3]"), [] {
        static Owner owner;
        owner.ctrl = open();
        owner.tile = new_tile(1 << 20);
        count_up(owner.ctrl, owner.tile, 0);
        print_one_two_three(owner.ctrl);
    });
}

TEST(Exit, KeepsTheProgramsStatus) {
    expect_exit(ExitedWithCode(42), HasSubstr("[1][2][3]"), [] {
        print_one_two_three(open_async("mock:2"));
        std::exit(42);
    });
}

TEST_P(Exiting, IsNonZeroAfterAFailureThatNobodySaw) {
    for (const CtrlErrorMode mode : {CTRL_ERRORS_FATAL, CTRL_ERRORS_RETURN})
        expect_failure(HasSubstr("cannot write the result"), [=] {
            Ctrl_SetErrorMode(mode);
            // A call under the sync policy would return the error, so it is seen.
            Ctrl_HostTask(mode == CTRL_ERRORS_FATAL ? open() : open(CTRL_POLICY_ASYNC),
                          fail_to_write);
        });
}

TEST(Exit, IsZeroAfterAFailureThatWasReturned) {
    expect_success([] {
        Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
        PCtrl ctrl = open_async("cpu");
        Ctrl_HostTask(ctrl, fail_to_write);
        REQUIRE(Ctrl_GlobalSync(ctrl) == CTRL_ERROR_TASK);
    });
}

TEST(Exit, InsideATaskDoesNotWaitForThatTask) {
    for (const CtrlPolicy policy : {CTRL_POLICY_SYNC, CTRL_POLICY_ASYNC})
        expect_exit(ExitedWithCode(7), testing::_, [=] {
            PCtrl ctrl = Ctrl_Open("mock:1", policy);
            const Tile tile = new_tile(1);
            const TileAction leave = [](const Tile &) { std::exit(7); };
            Ctrl_HostTask(ctrl, act_io, tile, &leave);
            blend(ctrl, tile, tile);
            Ctrl_GlobalSync(ctrl);
        });
}

} // namespace
} // namespace ctrl::test
