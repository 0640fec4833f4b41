#include "coherence/coherence.hpp"
#include "random_boxes.hpp"

#include <gtest/gtest.h>

namespace ctrl::test {
namespace {

// Follows the protocol on three memories of plain values: every read must see the latest write,
// and nothing that a memory holds may be moved to it again.
TEST(Coherence, ReadsSeeTheLatestWriteAndOnlyStalePartsMove) {
    constexpr int stale = -1;
    for (unsigned seed = 0; seed < 60; seed++) {
        RandomBoxes random(seed);
        Coherence coherence(random.extents, only(host_memory), true);
        std::vector<int> latest(random.size());
        std::vector<std::vector<int>> memories(3, std::vector<int>(random.size(), stale));
        memories[host_memory] = latest;

        for (int step = 1; step < 100; step++) {
            const Box box = random.box();
            const auto memory = static_cast<MemoryId>(random.below(3));
            const auto set = [&](int value) {
                for (const std::int64_t i : random.elements(box)) {
                    latest[i] = value;
                    for (std::vector<int> &image : memories)
                        image[i] = stale;
                }
            };
            if (random.below(8) == 0) {
                coherence.discarded(box);
                set(0);
                continue;
            }
            ASSERT_TRUE(!coherence.settled(memory, false) ||
                        coherence.missing(memory, box).empty());
            for (const Missing &missing : coherence.missing(memory, box)) {
                for (const std::int64_t i : random.elements(missing.box)) {
                    ASSERT_EQ(memories[memory][i], stale) << "seed " << seed;
                    ASSERT_EQ(missing.holders == 0, latest[i] == 0) << "seed " << seed;
                    memories[memory][i] =
                        missing.holders ? memories[std::countr_zero(missing.holders)][i] : 0;
                }
                coherence.fetched(memory, missing.box);
            }
            for (const std::int64_t i : random.elements(box))
                ASSERT_EQ(memories[memory][i], latest[i]) << "seed " << seed;
            if (random.below(2)) {
                coherence.written(memory, box);
                set(step);
                for (const std::int64_t i : random.elements(box))
                    memories[memory][i] = step;
            }
        }
    }
}

TEST(Coherence, NeighbouringStaleRowsMoveAsOne) {
    const Extents extents{10, 10, 1, 1};
    Coherence coherence(extents, only(host_memory), false);
    for (std::int64_t row = 2; row < 7; row++)
        coherence.written(1, {{Range::of(row, 1), Range::of(0, 10)}});
    const std::vector<Missing> missing = coherence.missing(host_memory, Box::whole(extents));
    ASSERT_EQ(missing.size(), 1U);
    EXPECT_EQ(missing[0].box, (Box{{Range::of(2, 5), Range::of(0, 10)}}));
}

TEST(Coherence, ALostMemoryDoesNotSpareAWriteBack) {
    const Box whole = Box::whole({8, 1, 1, 1});
    Coherence coherence(whole.counts(), only(1) | only(2), false);
    EXPECT_TRUE(coherence.held_only_by(1, 0, whole).empty());
    EXPECT_EQ(coherence.held_only_by(1, only(2), whole), std::vector{whole});
}

} // namespace
} // namespace ctrl::test
