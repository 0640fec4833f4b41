// Requests that fail after they were issued, and the poison that they leave.
#include "conformance/fixture.hpp"

#include <fstream>
#include <utility>

CTRL_HOST_TASK_PROTO(load, 2, INVAL, const char *, path, OUT, HitTile_uint32_t, tile);
CTRL_HOST_TASK(load, const char *path, HitTile_uint32_t tile) {
    std::ifstream file(path, std::ios::binary);
    if (!file)
        return Ctrl_Fail("cannot open %s", path);
    if (!file.read(reinterpret_cast<char *>(hit_tileData(tile)), 4 * hit_tileDimCard(tile, 0)))
        Ctrl_Fail("%s is too short", path);
}

namespace ctrl::test {
namespace {

constexpr CtrlStatus failed = CTRL_ERROR_TASK;

class FailureFixture : public Conformance {
  protected:
    // The sync policy reports a failure at the call, and the other at a later wait. Either way the
    // text names the call that issued the request.
    Outcome awaited(const Outcome &issued, const Tile &tile) {
        EXPECT_EQ(issued.status == CTRL_OK, policy() == CTRL_POLICY_ASYNC) << issued.text;
        const Outcome waited = ATTEMPT(Ctrl_ReadTile(ctrl, tile));
        return {issued.site, waited.status, waited.text};
    }

    CtrlStatus wait(const Tile &tile) { return ATTEMPT(Ctrl_WaitTile(ctrl, tile)).status; }
    CtrlStatus sync() { return ATTEMPT(Ctrl_GlobalSync(ctrl)).status; }
    void poison(const Tile &tile) {
        EXPECT_EQ(awaited(ATTEMPT(Ctrl_HostTask(ctrl, spoil, tile)), tile).status, failed);
    }
    Tile three() { return make(hitNewShapeSize(3), 1); }
};

CONFORMANCE_SUITE_UNDER(Failures, FailureFixture, CTRL_POLICY_SYNC, CTRL_POLICY_ASYNC);

TEST_P(Failures, OfAMissingOrShortFileNameTheTaskAndTheCause) {
    const Tile a = three();
    const Tile b = three();
    const Outcome missing = awaited(ATTEMPT(Ctrl_HostTask(ctrl, load, "/dev/null/none", a)), a);
    EXPECT_TRUE(reports(missing, failed, {"load", "cannot open /dev/null/none"}));
    const Outcome empty = awaited(ATTEMPT(Ctrl_HostTask(ctrl, load, "/dev/null", b)), b);
    EXPECT_TRUE(reports(empty, failed, {"load", "/dev/null is too short"}));
}

TEST_P(Failures, IncludeExceptions) {
    const Tile a = three();
    const Tile b = three();
    const auto *standard = task([](const Tile &) { throw std::range_error("too far"); });
    const auto *other = task([](const Tile &) { throw 7; });
    const Outcome first = awaited(ATTEMPT(Ctrl_HostTask(ctrl, act_io, a, standard)), a);
    EXPECT_TRUE(reports(first, failed, {"act_io", "too far"}));
    const Outcome second = awaited(ATTEMPT(Ctrl_HostTask(ctrl, act_io, b, other)), b);
    EXPECT_TRUE(reports(second, failed, {"act_io"}));
}

TEST_P(Failures, AnExceptionDropsTheDependentsBehindIt) {
    const Tile source = three(), copy = three();
    Signal &release = signal();
    if (policy() == CTRL_POLICY_SYNC)
        release.set();
    const auto *late = task([&](const Tile &) {
        EXPECT_TRUE(release.wait());
        throw std::range_error("too far");
    });
    const Outcome issued = ATTEMPT(Ctrl_HostTask(ctrl, act_io, source, late));
    ATTEMPT(assign(ctrl, source, copy));
    ATTEMPT(Ctrl_HostTaskOn(ctrl, 1, act_in, copy, task([](const Tile &) { ADD_FAILURE(); })));
    release.set();
    EXPECT_TRUE(reports(awaited(issued, copy), failed, {"too far"}));
    sync();
}

TEST_P(Failures, IncludeACommandThatTheDriverRefuses) {
    if (!on_mock())
        GTEST_SKIP() << "only a mock refuses on demand";
    const Tile tile = three();
    const Ctrl_Thread one = Ctrl_Threads(1);
    const Outcome issued = ATTEMPT(Ctrl_Launch(ctrl, mock_refuse_launch, one, tile));
    EXPECT_TRUE(
        reports(awaited(issued, tile), CTRL_ERROR_DEVICE, {"mock_refuse_launch", "refuses"}));
    const Tile other = three();
    blend(ctrl, other, other);
    EXPECT_EQ(values(other), (Values{4, 8, 12}));
}

TEST_P(Failures, PoisonATileUntilItIsDiscarded) {
    const Tile tile = three();
    poison(tile);
    EXPECT_EQ(wait(tile), failed);
    EXPECT_EQ(wait(tile), failed);
    EXPECT_EQ(sync(), CTRL_OK) << "a wait has reported it";
    EXPECT_OK(Ctrl_Discard(ctrl, tile));
    count_up(ctrl, tile, 5, {2, 1, 1, 1});
    ASSERT_EQ(wait(tile), CTRL_OK);
    EXPECT_EQ(raw_values(tile), (Values{5, 6, 0}));
}

TEST_P(Failures, PoisonOnlyTheRegionThatWasToBeWritten) {
    const Tile tile = make(hitNewShapeSize(6), 1);
    const Tile even = Ctrl_Select(uint32_t, tile, hitShape((0, 5, 2)));
    const Tile odd = Ctrl_Select(uint32_t, tile, hitShape((1, 5, 2)));
    poison(even);
    blend(ctrl, odd, odd);
    ASSERT_EQ(wait(odd), CTRL_OK);
    EXPECT_EQ(raw_values(odd), (Values{8, 16, 24}));
    EXPECT_EQ(wait(tile), failed);
}

TEST_P(Failures, SpareWhatTheTaskOnlyRead) {
    const Tile tile = three();
    const auto *fail = task([](const Tile &) { Ctrl_Fail("no room"); });
    const CtrlStatus issued = ATTEMPT(Ctrl_HostTask(ctrl, act_in, tile, fail)).status;
    blend(ctrl, tile, tile);
    ASSERT_EQ(wait(tile), CTRL_OK);
    EXPECT_EQ(raw_values(tile), (Values{4, 8, 12}));
    EXPECT_EQ(issued == CTRL_OK ? sync() : issued, failed);
}

TEST_P(Failures, SpreadToRequestsIssuedLaterOnAnyController) {
    const Tile tile = three();
    const Tile copy = three();
    poison(tile);
    PCtrl other = open("mock:2", CTRL_POLICY_ASYNC);
    EXPECT_OK(assign(other, tile, copy));
    const Outcome synced = ATTEMPT(Ctrl_GlobalSync(other));
    EXPECT_EQ(synced.status, failed);
    EXPECT_THAT(synced.text, testing::HasSubstr("the disk is full"));
    EXPECT_EQ(wait(copy), failed);
}

CONFORMANCE_SUITE_UNDER(QueuedFailures, FailureFixture, CTRL_POLICY_ASYNC);

TEST_P(QueuedFailures, DropDependentsAndLetOthersGoOn) {
    const Tile source = three();
    const Tile middle = three();
    const Tile end = three();
    const Tile apart = three();
    Signal &release = hold(source);
    Ctrl_HostTask(ctrl, spoil, source);
    assign(ctrl, source, middle);
    blend(ctrl, middle, end);
    Ctrl_HostTaskOn(ctrl, 1, act_in, end, task([](const Tile &) { ADD_FAILURE() << "it ran"; }));
    blend(ctrl, apart, apart);
    release.set();
    EXPECT_EQ(sync(), failed);
    EXPECT_EQ(sync(), CTRL_OK) << "it is reported once";
    EXPECT_EQ(wait(middle), failed);
    EXPECT_EQ(wait(end), failed);
    EXPECT_THAT(Ctrl_LastError(), testing::HasSubstr("the disk is full"));
    EXPECT_EQ(values(apart), (Values{4, 8, 12}));
}

TEST_P(QueuedFailures, DropTheLanesTasksUntilTheyAreReported) {
    const Tile dropped = three();
    int ran = 0;
    Ctrl_HostTaskOn(ctrl, 1, act, task([] { Ctrl_Fail("no room"); }));
    Ctrl_HostTaskOn(ctrl, 1, act_out, dropped,
                    task([](const Tile &) { ADD_FAILURE() << "it ran"; }));
    Ctrl_HostTaskOn(ctrl, 2, act, task([&] { ran++; }));
    EXPECT_EQ(sync(), failed);
    EXPECT_EQ(wait(dropped), failed);
    Ctrl_HostTaskOn(ctrl, 1, act, task([&] { ran++; }));
    EXPECT_EQ(sync(), CTRL_OK);
    EXPECT_EQ(ran, 2);
}

TEST_P(QueuedFailures, ADroppedTaskDoesNotBreakItsLane) {
    const Tile tile = three();
    bool ran = false;
    Ctrl_HostTaskOn(ctrl, 1, spoil, tile);
    Ctrl_HostTaskOn(ctrl, 2, act_in, tile, task([](const Tile &) { ADD_FAILURE() << "it ran"; }));
    Ctrl_HostTaskOn(ctrl, 2, act, task([&] { ran = true; }));
    EXPECT_EQ(sync(), failed);
    EXPECT_TRUE(ran);
}

TEST_P(QueuedFailures, AreReportedAgainIfMoreWasDropped) {
    const Tile tile = three();
    poison(tile);
    EXPECT_OK(assign(ctrl, tile, three()));
    EXPECT_EQ(sync(), failed);
}

TEST_P(QueuedFailures, DoNotReachPastAQueuedDiscard) {
    const Tile tile = three();
    Signal &release = hold(tile);
    Ctrl_HostTask(ctrl, spoil, tile);
    Ctrl_Discard(ctrl, tile);
    count_up(ctrl, tile, 7);
    release.set();
    ASSERT_EQ(wait(tile), CTRL_OK);
    EXPECT_EQ(raw_values(tile), sequence(3, 7));
    EXPECT_EQ(sync(), failed);
}

TEST_P(QueuedFailures, SurfaceAtDestroyAtTheLatest) {
    const Outcome issued = ATTEMPT(Ctrl_HostTask(ctrl, spoil, three()));
    const Outcome destroyed = ATTEMPT(Ctrl_Destroy(std::exchange(ctrl, nullptr)));
    EXPECT_TRUE(reports({issued.site, destroyed.status, destroyed.text}, failed, {"disk is full"}));
}

} // namespace
} // namespace ctrl::test
