#include "cpu/blocks.hpp"
#include "random_boxes.hpp"

#include <gtest/gtest.h>

namespace ctrl::test {
namespace {

CtrlBlock all_of(const Ctrl_Thread &threads) {
    return {threads, {0, 0, 0}, threads.count, true, true};
}

TEST(Blocks, HoldEachThreadOnce) {
    RandomBoxes random(1);
    for (int round = 0; round < 300; round++) {
        const int rank = 1 + round % 3;
        const auto extent = [&](int dim) {
            return dim < rank ? 1 + random.below(900 / rank / rank / rank) : 1;
        };
        const Ctrl_Thread threads{rank, {extent(0), extent(1), extent(2)}};
        const std::int64_t max_width = round % 2 ? INT64_MAX : 64;
        const Blocks blocks(all_of(threads), 1 + random.below(200), max_width);
        ASSERT_LE(blocks.width(), max_width);

        const auto [x, y, z] = threads.count;
        std::vector<int> visits(x * y * z);
        for (std::int64_t index = 0; index < blocks.count(); index++) {
            CtrlBlock block{};
            blocks.place(index, block);
            for (std::int64_t i = block.begin.x; i < block.end.x; i++)
                for (std::int64_t j = block.begin.y; j < block.end.y; j++)
                    for (std::int64_t k = block.begin.z; k < block.end.z; k++)
                        visits.at((i * y + j) * z + k)++;
        }
        ASSERT_EQ(visits, std::vector<int>(visits.size(), 1));
    }
}

TEST(Blocks, FewRowsAreCutAlongTheirLength) {
    EXPECT_EQ(Blocks(all_of(Ctrl_Threads(2, 1 << 20)), 16).count(), 16);
    EXPECT_EQ(Blocks(all_of(Ctrl_Threads(1024, 1024)), 16).width(), 1024);
}

} // namespace
} // namespace ctrl::test
