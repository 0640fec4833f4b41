// How a group places launches, on members whose times are made up.
#include "groups/choice.hpp"

#include <gtest/gtest.h>

namespace ctrl {
namespace {

constexpr std::int64_t threads = 1'000'000;
constexpr float ms = 1e6F;

struct Simulation {
    std::array<float, 2> alone; // what each takes for a whole launch
    float slowdown = 1;         // when both run at once
    std::array<Offer, 2> offers{{{0, 1, 0, 0, 0, 0, true, false}, {1, 1, 0, 0, 0, 0, true, false}}};
    Record record{2};
    Choice last{};
    float blocked = 1; // the first member's time for a launch that is queued behind its last

    // The mean time of so many launches.
    float run(int launches) {
        float total = 0;
        for (int i = 0; i < launches; i++) {
            const bool follows = last.shares.empty() && last.offer == 0 && !last.explores;
            last = choose(offers, record, threads);
            record.shares = last.shares.empty() ? std::vector<float>(2) : last.shares;
            total += last.shares.empty()
                         ? time(record.alone, last.offer, follows && last.offer == 0 ? blocked : 1)
                         : std::max(time(record.together, 0, slowdown) * last.shares[0],
                                    time(record.together, 1, slowdown) * last.shares[1]);
        }
        return total / static_cast<float>(launches);
    }

    float time(std::vector<Pace> &paces, std::size_t member, float factor) const {
        paces[member].record(std::chrono::duration<float, std::nano>(alone[member] * factor),
                             threads);
        return alone[member] * factor;
    }
};

TEST(Choice, SharesFollowThePaces) {
    Simulation group{{30 * ms, 10 * ms}};
    group.run(10);
    ASSERT_EQ(group.last.shares.size(), 2);
    EXPECT_NEAR(group.last.shares[0], 0.25, 0.01);
    EXPECT_LT(group.run(10'000), 7.5 * ms * 1.01);
}

TEST(Choice, ALaunchStaysWholeIfACutCannotPay) {
    for (Simulation &group :
         std::array{Simulation{{900 * ms, 10 * ms}}, Simulation{{0.09F * ms, 0.05F * ms}},
                    Simulation{{30 * ms, 10 * ms}, 2}}) {
        group.run(10);
        EXPECT_LT(group.run(10'000), group.alone[1] * 1.01);
    }
}

TEST(Choice, AMemberThatBlocksForItsCacheIsTimedOverARun) {
    for (const auto &[blocked, best] : {std::pair{0.3F, 3.0F}, {0.9F, 6.0F}}) {
        Simulation group{{10 * ms, 15 * ms}};
        group.offers[0].blocks = true;
        group.blocked = blocked;
        group.run(20);
        EXPECT_LT(group.run(10'000), best * ms * 1.01);
    }
}

TEST(Choice, AnUnsteadyMemberGetsLessThanItsMedianPaceWouldEarn) {
    Simulation group{{30 * ms, 10 * ms}};
    group.run(10);
    for (int round = 0; round < 4; round++)
        for (const float time : {30, 50, 30, 50, 30}) {
            group.alone[0] = time * ms;
            group.run(1);
        }
    ASSERT_EQ(group.last.shares.size(), 2);
    EXPECT_NEAR(group.last.shares[0], 1.0 / 6, 0.01);
}

TEST(Choice, AWholeLaunchGoesWhereItEndsFirst) {
    Simulation group{{30 * ms, 10 * ms}};
    group.offers[0].cuts = group.offers[1].cuts = false;
    group.run(10);
    EXPECT_EQ(group.last.offer, 1);
    for (float Offer::*delay : {&Offer::wait, &Offer::transfer}) {
        group.offers[1].*delay = 25 * ms;
        group.run(1);
        EXPECT_EQ(group.last.offer, 0);
        group.offers[1].*delay = 0;
    }
}

TEST(Choice, AMemberThatWasDisturbedIsTriedAgain) {
    Simulation group{{30 * ms, 50 * ms}};
    group.offers[0].cuts = false;
    group.run(10);
    group.alone[1] = 10 * ms;
    group.run(50);
    EXPECT_EQ(group.last.offer, 1);
}

TEST(Choice, ALaunchThatHadNothingToDoDoesNotMislead) {
    Simulation group{{30 * ms, 10 * ms}};
    for (int round = 0; round < 6; round++) {
        group.alone[0] = 0.01F * ms;
        group.run(1);
        group.alone[0] = 30 * ms;
        const float time = group.run(4);
        EXPECT_TRUE(round < 4 || time < 7.6 * ms) << round << ": " << time / ms;
    }
}

TEST(Choice, BoundariesKeepToTheStep) {
    EXPECT_EQ(boundaries(std::array{1.0F, 0.0F, 2.0F, 0.0F}, 16, 101, 16),
              (std::vector<std::int64_t>{16, 48, 48, 101, 101}));
}

} // namespace
} // namespace ctrl
