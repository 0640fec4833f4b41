// Errors that end the process.
#include "process/child.hpp"

#include <thread>

namespace ctrl::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Output names_line(int line) {
    return HasSubstr(__FILE__ ":" + std::to_string(line));
}

TEST(Fatal, IsTheDefaultAndFlushesEarlierOutput) {
    const Output place = names_line(__LINE__ + 4);
    const Output flushed = AllOf(HasSubstr("before"), Not(HasSubstr("afterwards")));
    expect_failure(AllOf(place, flushed, HasSubstr("abacus")), [] {
        std::printf("before");
        Ctrl_Open("abacus", CTRL_POLICY_SYNC);
        std::printf("afterwards");
    });
}

TEST(Fatal, AMistypedSettingIsNamed) {
    for (const char *name : {"CTRL_MEMORY_LIMIT", "CTRL_BLOCKING_CACHE", "CTRL_THREADS"})
        expect_failure(HasSubstr(name), [name] {
            setenv(name, "12 parsecs", 1);
            Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
            REQUIRE(!Ctrl_Open("cpu", CTRL_POLICY_SYNC));
            usleep(20'000);
            Ctrl_SetErrorMode(CTRL_ERRORS_FATAL);
            Ctrl_Open("cpu", CTRL_POLICY_SYNC);
        });
}

TEST(Fatal, DoesNotDrainTheQueues) {
    expect_failure(HasSubstr("outside"), [] {
        PCtrl ctrl = open_async("mock:0");
        const Tile tile = new_tile(3);
        const TileAction never_end = [](const Tile &) { pause(); };
        Ctrl_HostTask(ctrl, act_io, tile, &never_end);
        blend(ctrl, tile, tile);
        Ctrl_Select(uint32_t, tile, hitShape((0, 3)));
    });
}

TEST(Fatal, ComesAtTheWaitForAFailedTask) {
    for (const CtrlPolicy policy : {CTRL_POLICY_SYNC, CTRL_POLICY_ASYNC}) {
        const Output place = names_line(__LINE__ + 4);
        expect_failure(AllOf(place, HasSubstr("disk is full"), Not(HasSubstr("afterwards"))), [=] {
            PCtrl ctrl = Ctrl_Open("cpu", policy);
            const Tile tile = new_tile(3);
            Ctrl_HostTask(ctrl, spoil, tile);
            Ctrl_WaitTile(ctrl, tile);
            std::printf("afterwards");
        });
    }
}

TEST(Fatal, InManyThreadsAtOnceEndsTheProcessCleanly) {
    expect_failure(HasSubstr("controller"), [] {
        std::array<std::jthread, 8> threads;
        for (std::jthread &thread : threads)
            thread = std::jthread([] { Ctrl_GlobalSync(nullptr); });
    });
}

TEST(Fatal, IsAWaitInsideATask) {
    expect_failure(ContainsRegex("fatal_test.cpp:[0-9]+.*task"), [] {
        PCtrl ctrl = open_async("cpu");
        const Action wait = [ctrl] { Ctrl_GlobalSync(ctrl); };
        Ctrl_HostTask(ctrl, act, &wait);
        Ctrl_GlobalSync(ctrl);
    });
}

TEST(Hit, OnPoisonedDataIsFatalInEitherMode) {
    for (const CtrlErrorMode mode : {CTRL_ERRORS_FATAL, CTRL_ERRORS_RETURN}) {
        const Output place = names_line(__LINE__ + 5);
        expect_failure(AllOf(place, HasSubstr("the disk is full")), [=] {
            Ctrl_SetErrorMode(mode);
            const Tile tile = new_tile(3);
            Ctrl_HostTask(open_async("mock:1"), spoil, tile);
            std::printf("%u", hitGet(tile, 0));
        });
    }
}

TEST(Hit, OnAFreedTileIsFatal) {
    const Output place = names_line(__LINE__ + 7);
    expect_failure(AllOf(place, HasSubstr("freed")), [] {
        Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
        const Tile tile = new_tile(3);
        hit(tile, 0) = 1;
        hit_tileFree(tile);
        store(new_tile(3), {1, 2, 3});
        hit(tile, 0) = 2;
    });
}

TEST(Hit, OnATileThatCouldNotBeMadeIsFatal) {
    const Output place = names_line(__LINE__ + 4);
    expect_failure(place, [] {
        Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
        const Tile tile = new_tile(-5);
        hit(tile, 0) = 2;
    });
}

TEST(Hit, InATaskOnABusyTileThatItWasNotGivenIsFatal) {
    expect_failure(ContainsRegex("fatal_test.cpp:[0-9]+.*task"), [] {
        PCtrl ctrl = open_async("cpu");
        const Tile tile = new_tile(3);
        const TileAction use_the_captured_handle = [&](const Tile &) { hit(tile, 0) = 1; };
        Ctrl_HostTask(ctrl, act_io, tile, &use_the_captured_handle);
        Ctrl_GlobalSync(ctrl);
    });
}

} // namespace
} // namespace ctrl::test
