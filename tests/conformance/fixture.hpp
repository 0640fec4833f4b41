// The fixture of the conformance suite: one controller, on each device and under each policy.
#pragma once

#include "support/actions.hpp"
#include "support/devices.hpp"
#include "support/signal.hpp"

#include <gmock/gmock.h>

#include <deque>

namespace ctrl::test {

std::vector<Target> targets(std::initializer_list<CtrlPolicy> policies);

// What a call reported, and where it stands.
struct Outcome {
    CtrlSite site;
    CtrlStatus status;
    std::string text;
};

class Conformance : public testing::TestWithParam<Target> {
  protected:
    void SetUp() override;
    // Fails the test if a call reported an error that the test did not ask for.
    void TearDown() override;

    static const std::string &device() { return GetParam().device; }
    static CtrlPolicy policy() { return GetParam().policy; }
    static bool on_mock() { return device().starts_with("mock:"); }
    [[nodiscard]] CtrlDeviceInfo info() const { return Ctrl_Device(ctrl); }

    // The fixture destroys these controllers and frees these tiles.
    PCtrl open(const std::string &name, CtrlPolicy with = policy());
    template <class AnyTile>
    AnyTile own(AnyTile tile) {
        tiles_.push_back({tile.data, tile.view});
        return tile;
    }
    Tile make(HitShape shape) { return own(Ctrl_Alloc(ctrl, uint32_t, shape)); }
    // One that the host has filled with first, first + 1, ...
    Tile make(HitShape shape, std::uint32_t first);

    // Keeps a task's closure until the test has ended.
    const Action *task(Action action) { return &actions_.emplace_back(std::move(action)); }
    const TileAction *task(TileAction action) {
        return &tile_actions_.emplace_back(std::move(action));
    }
    Signal &signal() { return signals_.emplace_back(); }

    // Holds back every later request on `tile` until the result is set. If a call waits for the
    // tile meanwhile, the test fails. It needs the asynchronous policy.
    Signal &hold(const Tile &tile);

    // Use ATTEMPT.
    Outcome outcome(CtrlSite site, CtrlStatus status);
    Outcome outcome(CtrlSite site, PCtrl result);
    Outcome outcome(CtrlSite site, const Tile &result);

    PCtrl ctrl = nullptr; // a test that destroys it sets it to null

  private:
    std::vector<PCtrl> others_;
    std::vector<CtrlTile> tiles_;
    std::deque<Action> actions_;
    std::deque<TileAction> tile_actions_;
    std::deque<Signal> signals_;
    int next_held_lane_ = CTRL_MAX_HOST_LANES - 1;
    std::string known_error_;
};

// The call failed with `status`, and the text names its place and matches each of `causes`.
testing::AssertionResult reports(const Outcome &outcome, CtrlStatus status,
                                 std::initializer_list<const char *> causes);

} // namespace ctrl::test

// Makes a call that may fail.
#define ATTEMPT(call) outcome(CTRL_HERE, call)
#define EXPECT_ERROR(call, status, ...) EXPECT_TRUE(reports(ATTEMPT(call), status, {__VA_ARGS__}))
#define EXPECT_OK(call) EXPECT_EQ(call, CTRL_OK) << Ctrl_LastError()

// Launches a kernel of a kind that not every device runs.
#define LAUNCH_OR_SKIP(...)                                               \
    if (ATTEMPT(Ctrl_Launch(__VA_ARGS__)).status == CTRL_ERROR_NO_KERNEL) \
    GTEST_SKIP() << device() << " runs no kernel of this kind"

#define CONFORMANCE_SUITE_UNDER(Name, Fixture, ...)                             \
    class Name : public Fixture {};                                             \
    INSTANTIATE_TEST_SUITE_P(, Name, testing::ValuesIn(targets({__VA_ARGS__})), \
                             testing::PrintToStringParamName())
#define CONFORMANCE_SUITE(Name) \
    CONFORMANCE_SUITE_UNDER(Name, Conformance, CTRL_POLICY_SYNC, CTRL_POLICY_ASYNC)
// For what has no meaning if each call waits.
#define ASYNC_CONFORMANCE_SUITE(Name) CONFORMANCE_SUITE_UNDER(Name, Conformance, CTRL_POLICY_ASYNC)
