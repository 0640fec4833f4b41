#include "conformance/fixture.hpp"

#include <algorithm>

namespace ctrl::test {

std::vector<Target> targets(std::initializer_list<CtrlPolicy> policies) {
    std::vector<Target> result;
    for (const std::string &device : devices_under_test())
        for (const CtrlPolicy policy : policies)
            result.push_back({device, policy});
    return result;
}

void Conformance::SetUp() {
    Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
    known_error_ = Ctrl_LastError();
    ctrl = Ctrl_Open(device().c_str(), policy());
    ASSERT_NE(ctrl, nullptr) << Ctrl_LastError();
}

void Conformance::TearDown() {
    EXPECT_EQ(Ctrl_LastError(), known_error_) << "a call failed unexpectedly";
    for (Signal &each : signals_)
        each.set();
    if (ctrl)
        others_.push_back(ctrl);
    for (PCtrl each : others_)
        EXPECT_OK(Ctrl_Destroy(each));
    // The status is ignored: a test may leave a tile poisoned.
    for (const CtrlTile &tile : tiles_)
        hit_tileFree(tile);
}

PCtrl Conformance::open(const std::string &name, CtrlPolicy with) {
    PCtrl other = Ctrl_Open(name.c_str(), with);
    if (!other)
        throw std::runtime_error(Ctrl_LastError());
    return others_.emplace_back(other);
}

Tile Conformance::make(HitShape shape, std::uint32_t first) {
    const Tile tile = make(shape);
    store(tile, sequence(size(extents(tile)), first));
    return tile;
}

Signal &Conformance::hold(const Tile &tile) {
    Signal &release = signal();
    const TileAction *wait = task([&release](const Tile &) {
        EXPECT_TRUE(release.wait()) << "something waited for a tile that it does not depend on";
    });
    EXPECT_OK(Ctrl_HostTaskOn(ctrl, next_held_lane_--, act_io, tile, wait));
    return release;
}

Outcome Conformance::outcome(CtrlSite site, CtrlStatus status) {
    if (status == CTRL_OK)
        return {site, status, ""};
    EXPECT_EQ(Ctrl_LastStatus(), status);
    known_error_ = Ctrl_LastError();
    return {site, status, known_error_};
}

Outcome Conformance::outcome(CtrlSite site, PCtrl result) {
    if (result)
        others_.push_back(result);
    return outcome(site, result ? CTRL_OK : Ctrl_LastStatus());
}

Outcome Conformance::outcome(CtrlSite site, const Tile &result) {
    return outcome(site, result.data ? CTRL_OK : Ctrl_LastStatus());
}

testing::AssertionResult reports(const Outcome &outcome, CtrlStatus status,
                                 std::initializer_list<const char *> causes) {
    const auto failure = [&] {
        return testing::AssertionFailure() << '"' << outcome.text << "\" ";
    };
    if (outcome.status != status)
        return failure() << "has status " << outcome.status << ", not " << status;
    const std::string place = outcome.site.file + (":" + std::to_string(outcome.site.line));
    if (outcome.text.find(place) == std::string::npos)
        return failure() << "does not name " << place;
    for (const char *cause : causes)
        if (!testing::Value(outcome.text, testing::ContainsRegex(cause)))
            return failure() << "does not match " << cause;
    return testing::AssertionSuccess();
}

} // namespace ctrl::test
