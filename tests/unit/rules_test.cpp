#include "dependencies/tracker.hpp"
#include "random_boxes.hpp"
#include "support/settings.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <deque>

namespace ctrl::test {
namespace {

constexpr std::size_t most_accesses = 80;

// Accesses that never end, and everything that each waits for, directly or not.
class Accesses {
  public:
    explicit Accesses(const Extents &extents)
        : whole_(Box::whole(extents)), tracker_(extents, empty_) {}

    std::span<Node *const> add(const Box &box, bool write) {
        Node &node = nodes_.emplace_back();
        node.reset(nodes_.size());
        found_.restart(&node);
        tracker_.access(box, box == whole_, write, node.ticket(), found_);
        return found_.distinct();
    }

  private:
    Box whole_;
    History empty_;
    Tracker tracker_;
    Predecessors found_;
    std::deque<Node> nodes_;
};

TEST(Rules, ConflictingAccessesAreOrderedAndNoOthersAreLinked) {
    for (unsigned seed = 0; seed < 60; seed++) {
        RandomBoxes random(seed);
        Accesses accesses(random.extents);
        std::vector<std::pair<Box, bool>> past;
        std::vector<std::bitset<most_accesses>> waits_for;
        for (std::size_t i = 0; i < most_accesses; i++) {
            const auto [box, write] = past.emplace_back(random.box(), random.below(3) == 0);
            const auto conflicts = [&, box = box, write = write](std::size_t j) {
                return (write || past[j].second) && overlap(box, past[j].first);
            };
            std::bitset<most_accesses> all;
            for (const Node *node : accesses.add(box, write)) {
                const std::size_t j = node->serial() - 1;
                ASSERT_TRUE(conflicts(j)) << "seed " << seed;
                (all |= waits_for[j]).set(j);
            }
            for (std::size_t j = 0; j < i; j++)
                ASSERT_TRUE(all[j] || !conflicts(j)) << "seed " << seed;
            waits_for.push_back(all);
        }
    }
}

// If each looked at the others, this would not end.
TEST(Rules, AMillionReadersDoNotWaitForOneAnother) {
    const Extents extents{4, 1, 1, 1};
    Accesses accesses(extents);
    accesses.add(Box::whole(extents), true);
    constexpr std::size_t readers = 1'000'000 / thinning;
    for (std::size_t i = 0; i < readers; i++)
        ASSERT_EQ(accesses.add(Box::whole(extents), false).size(), 1U);
    EXPECT_EQ(accesses.add(Box::whole(extents), true).size(), readers);
}

} // namespace
} // namespace ctrl::test
