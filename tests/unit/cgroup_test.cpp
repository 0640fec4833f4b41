#include "host/cgroup.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include <unistd.h>

namespace ctrl {
namespace {

class Cgroup : public testing::Test {
  protected:
    ~Cgroup() override { std::filesystem::remove_all(root_); }

    void write(const char *file, const char *text) const {
        std::filesystem::create_directories((root_ / file).parent_path());
        std::ofstream(root_ / file) << text;
    }

    const std::filesystem::path root_ =
        std::filesystem::temp_directory_path() / ("ctrl-cgroup-" + std::to_string(getpid()));
};

TEST_F(Cgroup, TheLeastLimitAboveTheProcessCounts) {
    EXPECT_EQ(cgroup_memory_limit(root_), SIZE_MAX);
    write("proc/self/cgroup", "0::/jobs/a:7\n");
    write("sys/fs/cgroup/jobs/a:7/memory.max", "max\n");
    write("sys/fs/cgroup/jobs/b/memory.max", "1000\n");
    EXPECT_EQ(cgroup_memory_limit(root_), SIZE_MAX);
    write("sys/fs/cgroup/jobs/memory.max", "8589934592\n");
    EXPECT_EQ(cgroup_memory_limit(root_), 8589934592U);
    write("sys/fs/cgroup/jobs/a:7/memory.max", "4096\n");
    EXPECT_EQ(cgroup_memory_limit(root_), 4096U);
}

TEST_F(Cgroup, AContainerOfVersion1SeesItsGroupAtTheTop) {
    write("proc/self/cgroup", "5:cpu,cpuacct:/box/1\n4:memory:/box/1\n0::/\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "2097152\n");
    EXPECT_EQ(cgroup_memory_limit(root_), 2097152U);
}

} // namespace
} // namespace ctrl
