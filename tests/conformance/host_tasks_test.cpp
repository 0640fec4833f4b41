#include "conformance/fixture.hpp"

CTRL_HOST_TASK_PROTO(append, 2, INVAL, ctrl::test::Values *, log, INVAL, uint32_t, entry);
CTRL_HOST_TASK(append, ctrl::test::Values *log, uint32_t entry) {
    log->push_back(entry);
}

CTRL_HOST_TASK_PROTO(give_up, 0);
CTRL_HOST_TASK(give_up, void) {
    Ctrl_Fail("no parameters");
}

namespace ctrl::test {
namespace {

CONFORMANCE_SUITE(HostTasks);

TEST_P(HostTasks, RunInIssueOrderThoughTheyShareNoTile) {
    Values log;
    for (std::uint32_t i = 0; i < 100; i += 2) {
        const Tile tile = make(hitNewShapeSize(1));
        count_up(ctrl, tile, i);
        Ctrl_HostTask(ctrl, act_in, tile, task([&](const Tile &in) { log.push_back(hit(in, 0)); }));
        Ctrl_HostTask(ctrl, append, &log, i + 1);
    }
    Ctrl_GlobalSync(ctrl);
    EXPECT_EQ(log, sequence(100));
}

TEST_P(HostTasks, RunInIssueOrderWithinEachLane) {
    const std::array lanes{0, 1, 17, CTRL_MAX_HOST_LANES - 1};
    std::array<Values, lanes.size()> logs;
    for (std::uint32_t i = 0; i < 100; i++)
        for (std::size_t lane = 0; lane < lanes.size(); lane++)
            Ctrl_HostTaskOn(ctrl, lanes[lane], append, &logs[lane], i);
    Ctrl_GlobalSync(ctrl);
    EXPECT_THAT(logs, testing::Each(sequence(100)));
}

TEST_P(HostTasks, SeeEachVersionOfATile) {
    const Tile tile = make(hitNewShapeSize(2, 3));
    Values seen;
    const TileAction *record = task([&](const Tile &in) {
        seen.push_back(hit_tileData(in)[hit_tileStride(in, 0) + 2 * hit_tileStride(in, 1)]);
    });
    for (int i = 0; i < 30; i++) {
        count_up(ctrl, tile, i);
        Ctrl_HostTask(ctrl, act_in, tile, record);
    }
    Ctrl_GlobalSync(ctrl);
    EXPECT_EQ(seen, sequence(30, 5));
}

TEST_P(HostTasks, FeedKernelsThroughOneBuffer) {
    const Tile buffer = make(hitNewShapeSize(1));
    const Tile history = make(hitNewShapeSize(30));
    for (int i = 0; i < 30; i++) {
        Ctrl_HostTask(ctrl, act_out, buffer, task([i](const Tile &out) { hit(out, 0) = i; }));
        assign(ctrl, buffer, Ctrl_Select(uint32_t, history, hitShape((i, i))));
    }
    EXPECT_EQ(values(history), sequence(30));
}

TEST_P(HostTasks, MayHaveNoParameters) {
    const CtrlStatus issued = ATTEMPT(Ctrl_HostTask(ctrl, give_up)).status;
    EXPECT_EQ(issued == CTRL_OK ? ATTEMPT(Ctrl_GlobalSync(ctrl)).status : issued, CTRL_ERROR_TASK);
    EXPECT_THAT(Ctrl_LastError(), testing::HasSubstr("no parameters"));
}

CONFORMANCE_SUITE_UNDER(SyncPolicy, Conformance, CTRL_POLICY_SYNC);

TEST_P(SyncPolicy, EndsEachRequestBeforeTheCallReturns) {
    Values log;
    for (std::uint32_t i = 0; i < 20; i++) {
        Ctrl_HostTaskOn(ctrl, i % 3, append, &log, i);
        EXPECT_EQ(log, sequence(i + 1));
    }
    const Tile tile = make(hitNewShapeSize(1000));
    count_up(ctrl, tile, 1);
    Ctrl_MoveFrom(ctrl, tile);
    EXPECT_TRUE(Ctrl_TestTile(ctrl, tile));
}

} // namespace
} // namespace ctrl::test
