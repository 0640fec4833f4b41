#include "common/work_group.hpp"
#include "corpus.hpp"

#include <ctrl/backend.hpp>

#include <gmock/gmock.h>

namespace ctrl::common {
namespace {

Extents chosen(const Ctrl_Thread &space) {
    return choose_work_group(space, 256, 64);
}

TEST(WorkGroup, FollowsTheShapeOfTheSpace) {
    EXPECT_EQ(chosen(Ctrl_Threads(0)), (Extents{256, 1, 1}));
    EXPECT_EQ(chosen(Ctrl_Threads(100000)), (Extents{256, 1, 1}));
    EXPECT_EQ(chosen(Ctrl_Threads(4096, 4096)), (Extents{4, 64, 1}));
    EXPECT_EQ(chosen(Ctrl_Threads(100000, 3)), (Extents{64, 4, 1}));
    EXPECT_EQ(chosen(Ctrl_Threads(1, 100000)), (Extents{1, 256, 1}));
    EXPECT_EQ(chosen(Ctrl_Threads(256, 256, 512)), (Extents{1, 4, 64}));
    EXPECT_EQ(chosen(Ctrl_Threads(100000, 1, 1)), (Extents{64, 1, 4}));
}

TEST(WorkGroup, IsFixedWithinTheDevicesLimit) {
    EXPECT_EQ(fixed_work_group(test::corpus_kernel("c_stencil"), 1024), std::nullopt);
    EXPECT_EQ(fixed_work_group(test::corpus_kernel("c_tiled"), 1024), (Extents{70, 3, 1}));
    EXPECT_THAT([] { fixed_work_group(test::corpus_kernel("c_bad_group"), 1024); },
                testing::ThrowsMessage<backend::Error>(
                    testing::ContainsRegex("c_bad_group .*64 x 32 x 1.* 1024 threads")));
}

} // namespace
} // namespace ctrl::common
