// The rules of a measurement, with sides that report made-up times.
#include <compare/efficiency.hpp>
#include <compare/measure.hpp>

#include <gtest/gtest.h>

namespace bench {
namespace {

Side scripted(char name, const std::vector<double> &seconds, std::string &turns) {
    const auto run = [=, &turns, next = size_t{0}]() mutable {
        turns += name;
        return seconds.at(next++);
    };
    return {run, [name] { return std::string(1, name); }};
}

Peer peer_of(const Side &side) {
    return {"peer", 1, [side] { return side; }};
}

TEST(Measure, TakesTurnsDropsTheWarmUpAndChecksEverySide) {
    std::string turns, checked;
    const Measurement measurement = measure({"case",
                                             1,
                                             "run",
                                             scripted('a', {100, 3, 1, 8}, turns),
                                             {peer_of(scripted('b', {0, 9, 7, 4}, turns))},
                                             [&](std::string_view result) { checked += result; }},
                                            3);
    EXPECT_EQ(turns, "abababab");
    EXPECT_EQ(checked, "ab");
    EXPECT_EQ(measurement.ours.median(), 3);
    EXPECT_EQ(measurement.peers.at(0).median(), 7);
}

TEST(Measure, OneSideThatIsWrongOrAbsentLeavesTheOthersMeasured) {
    std::string turns;
    const Peer absent = {"absent", 1, []() -> Side { throw Unavailable("not here"); }};
    const auto check = [](std::string_view result) {
        if (result == "a")
            throw std::runtime_error("wrong");
    };
    const Measurement measurement = measure({"case",
                                             1,
                                             "run",
                                             scripted('a', {1, 1, 1}, turns),
                                             {absent, peer_of(scripted('b', {1, 2, 4}, turns))},
                                             check},
                                            2);
    EXPECT_EQ(measurement.ours.status, Outcome::Status::failed);
    EXPECT_EQ(measurement.peers.at(0).status, Outcome::Status::skipped);
    EXPECT_EQ(measurement.peers.at(0).note, "not here");
    EXPECT_EQ(measurement.peers.at(1).median(), 3);
}

TEST(HalfPoint, IsTheFirstCrossingOnALogarithmicAxis) {
    const HalfPoint point = half_point({{1, 0.1}, {2, 0.4}, {32, 0.8}, {64, 0.3}, {128, 0.9}});
    EXPECT_EQ(point.place, HalfPoint::Place::within);
    EXPECT_NEAR(point.size, 4, 1e-9);
}

TEST(HalfPoint, OutsideTheSweepIsItsNearerEnd) {
    const HalfPoint early = half_point({{1, 0.6}, {2, 0.7}}),
                    late = half_point({{1, 0.1}, {2, 0.49}});
    EXPECT_EQ(early.place, HalfPoint::Place::below);
    EXPECT_EQ(early.size, 1);
    EXPECT_EQ(late.place, HalfPoint::Place::above);
    EXPECT_EQ(late.size, 2);
}

} // namespace
} // namespace bench
