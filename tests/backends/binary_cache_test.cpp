#include "common/binary_cache.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <fstream>
#include <thread>

#include <sys/resource.h>
#include <unistd.h>

namespace ctrl::common {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
  protected:
    ~Cache() override { fs::remove_all(root_); }

    void expect_binary(std::initializer_list<std::string_view> key = {"source", "device"}) {
        const auto build = [&] {
            builds_++;
            return binary_;
        };
        EXPECT_TRUE(BinaryCache(folder_).get(key, build) == binary_);
    }

    [[nodiscard]] std::vector<fs::path> files() const {
        return {fs::directory_iterator(folder_), fs::directory_iterator()};
    }

    const fs::path root_ = fs::temp_directory_path() / ("ctrl-cache-" + std::to_string(getpid()));
    const fs::path folder_ = root_ / "ctrl";
    const std::string binary_ = std::string(100000, '\0') + "\r\nend";
    std::atomic<int> builds_ = 0;
};

TEST_F(Cache, BuildsOnceForEachKey) {
    expect_binary();
    expect_binary();
    EXPECT_EQ(builds_, 1);
    expect_binary({"source", "other device"});
    expect_binary({"sourced", "evice"});
    EXPECT_EQ(builds_, 3);
}

TEST_F(Cache, RemovesWhatHasGoneUnusedTheLongest) {
    const BinaryCache cache(folder_, 3'500'000);
    std::string built;
    const auto use = [&](std::string_view keys) {
        for (const char &key : keys) {
            (void)cache.get({{&key, 1}}, [&] {
                built += key;
                return std::string(1'000'000, key);
            });
            for (const fs::path &file : files())
                fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
        }
    };
    fs::create_directories(folder_);
    std::ofstream(folder_ / "notes") << "not an entry";
    use("abcadacdb");
    EXPECT_EQ(built, "abcdb");
    EXPECT_EQ(files().size(), 4U);
    EXPECT_TRUE(fs::exists(folder_ / "notes"));
}

TEST_F(Cache, RebuildsAnEntryOfAnotherSize) {
    expect_binary();
    for (const long size : {0L, 10L, 32L, 5000L, 200000L, 1L << 36}) {
        fs::resize_file(files().at(0), size);
        builds_ = 0;
        expect_binary();
        expect_binary();
        EXPECT_EQ(builds_, 1) << size;
    }
}

TEST_F(Cache, RebuildsAnAlteredEntry) {
    expect_binary();
    std::fstream(files().at(0), std::ios::in | std::ios::out).seekp(777).put('x');
    expect_binary();
    EXPECT_EQ(builds_, 2);
}

TEST_F(Cache, IsBypassedWhereItCannotBeWritten) {
    // Permissions would not stop root; a file in the folder's place stops anyone.
    std::ofstream(root_).put('x');
    expect_binary();
    expect_binary();
    EXPECT_EQ(builds_, 2);
}

TEST_F(Cache, LeavesNothingOfAWriteThatDoesNotFit) {
    rlimit old{};
    ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &old), 0);
    const rlimit small{1000, old.rlim_max};
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
    expect_binary();
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &old), 0);
    EXPECT_TRUE(files().empty());
}

TEST_F(Cache, RacingWritersLeaveOneWholeEntry) {
    {
        std::vector<std::jthread> writers(8);
        for (std::jthread &writer : writers)
            writer = std::jthread([&] { expect_binary(); });
    }
    EXPECT_EQ(files().size(), 1);
    builds_ = 0;
    expect_binary();
    EXPECT_EQ(builds_, 0);
}

TEST(CacheFolder, FollowsTheEnvironment) {
    setenv("HOME", "/home/user", 1);
    setenv("XDG_CACHE_HOME", "/var/cache", 1);
    EXPECT_EQ(BinaryCache::default_folder(), "/var/cache/ctrl");
    setenv("XDG_CACHE_HOME", "", 1);
    EXPECT_EQ(BinaryCache::default_folder(), "/home/user/.cache/ctrl");
    unsetenv("HOME");
    EXPECT_EQ(BinaryCache::default_folder(), "");
}

} // namespace
} // namespace ctrl::common
