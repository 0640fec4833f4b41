// The rules of a measurement, with sides that report made-up times.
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

} // namespace
} // namespace bench
