// Channels, autorun kernels and endless kernels, on Intel's emulator.
#include "fpga/fixture.hpp"

namespace ctrl::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

FPGA_SUITE(Channels);

// Longer than the channel is deep, so that the two must run at once.
constexpr int length = 700;

TEST_P(Channels, JoinedKernelsRunAsOneRequestInProgramOrder) {
    const Ctrl_Thread all = Ctrl_Threads(length);
    std::vector<HitTile_int> results;
    for (int round = 0; round < 4; round++) {
        const HitTile_int from = make(hitNewShapeSize(length), 1000 * round);
        const HitTile_int to = results.emplace_back(make(hitNewShapeSize(length)));
        Ctrl_LaunchTogether(ctrl, (consume, all, to), (produce, all, from));
        Ctrl_Launch(ctrl, beside, one, to);
    }
    for (int round = 0; round < 4; round++) {
        Ints expected = sequence(length, 1000 * round);
        expected[0]++;
        EXPECT_EQ(values(results[round]), expected);
    }
}

TEST_P(Channels, AnAutorunKernelNeedsNoLaunchAndSurvivesASwitch) {
    const Ctrl_Thread all = Ctrl_Threads(length);
    const HitTile_int a = make(hitNewShapeSize(length), 0), b = make(hitNewShapeSize(length));
    Ctrl_LaunchTogether(ctrl, (feed, all, a), (collect, all, b));
    Ctrl_Launch(ctrl, cross_banks, all, b, a);
    Ctrl_LaunchTogether(ctrl, (feed, all, a), (collect, all, b));
    Ctrl_Launch(ctrl, cross_banks, all, b, a);
    EXPECT_EQ(values(a), sequence(length, 4, 9));
}

// The emulator has 32 threads, and an autorun kernel holds one for ever.
TEST_P(Channels, SwitchingDoesNotStartAnAutorunKernelAgain) {
    const HitTile_int a = make(hitNewShapeSize(1)), b = make(hitNewShapeSize(1), 1);
    for (int round = 0; round < 20; round++) {
        Ctrl_LaunchTogether(ctrl, (feed, one, a), (collect, one, b));
        Ctrl_Launch(ctrl, beside, one, b);
    }
    EXPECT_EQ(hit(b, 0), 1);
}

TEST_P(Channels, WhatWouldHangIsRefused) {
    const HitTile_int a = make(hitNewShapeSize(1), 5), b = make(hitNewShapeSize(1));
    EXPECT_THAT(failure(Ctrl_Launch(ctrl, consume, one, a)),
                AllOf(HasSubstr("'consume' to 'produce'"), HasSubstr("Ctrl_LaunchTogether")));
    EXPECT_THAT(failure(Ctrl_Launch(ctrl, feed, one, a)), HasSubstr("'feed' to 'collect'"));
    EXPECT_THAT(failure(Ctrl_LaunchTogether(ctrl, (produce, one, a), (collect, one, b))),
                HasSubstr("no one binary"));
    EXPECT_THAT(failure(Ctrl_LaunchTogether(ctrl, (produce, one, a), (consume, one, a))),
                HasSubstr("overlap"));
    EXPECT_THAT(
        failure(Ctrl_LaunchTogether(ctrl, (produce, one, a), (produce, one, a), (consume, one, b))),
        HasSubstr("twice"));
    EXPECT_THAT(
        failure(Ctrl_LaunchTogether(ctrl, (produce, Ctrl_Threads(-1), a), (consume, one, b))),
        HasSubstr("negative"));
    PCtrl cpu = Ctrl_Open("cpu", GetParam());
    EXPECT_THAT(failure(Ctrl_LaunchTogether(cpu, (produce, one, a), (consume, one, b))),
                HasSubstr("needs an FPGA"));
    Ctrl_Destroy(cpu);
    EXPECT_EQ(hit(a, 0), 5);
}

TEST_P(Channels, AnEndlessKernelEndsWithTheFiniteOnesOfItsRequest) {
    // What the last run left in the channel comes first.
    constexpr int first = 1'000'000;
    const HitTile_int to = make(hitNewShapeSize(length));
    Ctrl_LaunchTogether(ctrl, (count_for_ever, one, first), (take, Ctrl_Threads(length), to));
    const Ints taken = values(to);
    const auto start = std::ranges::find(taken, first);
    ASSERT_LT(start - taken.begin(), 200);
    EXPECT_EQ(Ints(start, taken.end()), sequence(taken.end() - start, first));
}

TEST_P(Channels, SoItDoesIfThoseHaveNothingToDo) {
    const HitTile_int runs = make(hitNewShapeSize(1)), other = make(hitNewShapeSize(1));
    Ctrl_LaunchTogether(ctrl, (spin, one, runs), (beside, Ctrl_Threads(0), other));
    EXPECT_EQ(std::pair(hit(runs, 0), hit(other, 0)), std::pair(1, 0));
}

FPGA_SUITE(Endless);

TEST_P(Endless, RunsBesideOtherWorkUntilItIsStopped) {
    const HitTile_int runs = make(hitNewShapeSize(1)), other = make(hitNewShapeSize(1));
    for (int round = 0; round < 3; round++) {
        Ctrl_Launch(ctrl, spin, one, runs);
        Ctrl_Launch(ctrl, beside, one, other);
        EXPECT_EQ(hit(other, 0), round + 1);
        EXPECT_EQ(Ctrl_Stop(ctrl), CTRL_OK);
    }
    EXPECT_EQ(hit(runs, 0), 3);
    EXPECT_EQ(Ctrl_Stop(ctrl), CTRL_OK);
}

TEST_P(Endless, IsStoppedByWhateverWaitsForIt) {
    const HitTile_int runs = make(hitNewShapeSize(1)), other = make(hitNewShapeSize(2, 8));
    Ctrl_Launch(ctrl, spin, one, runs);
    EXPECT_EQ(hit(runs, 0), 1);

    Ctrl_Launch(ctrl, spin, one, runs);
    Ctrl_Launch(ctrl, beside, one, runs);
    for (int i = 0; i < 10; i++)
        Ctrl_Launch(ctrl, spin, one, runs);
    Ctrl_GlobalSync(ctrl);
    EXPECT_EQ(hit(runs, 0), 13);

    Ctrl_Launch(ctrl, spin, one, runs);
    Ctrl_Launch(ctrl, beside, one, other);
    Ctrl_Launch(ctrl, stamp, Ctrl_Threads(2, 8), other);
    EXPECT_EQ(hit(other, 0), 18);

    Ctrl_Launch(ctrl, spin, one, runs);
    EXPECT_EQ(Ctrl_Destroy(std::exchange(ctrl, nullptr)), CTRL_OK);
    EXPECT_EQ(hit(runs, 0), 15);
}

TEST_P(Endless, DoesNotKeepTheProcessAlive) {
    const auto leave_it_running = [&] {
        Ctrl_Launch(ctrl, spin, one, make(hitNewShapeSize(1)));
        std::exit(7);
    };
    // A death test takes standard error for itself.
    testing::internal::GetCapturedStderr();
    EXPECT_EXIT(leave_it_running(), testing::ExitedWithCode(7), "");
    testing::internal::CaptureStderr();
}

} // namespace
} // namespace ctrl::test
