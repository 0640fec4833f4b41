// Programs whose kernel cache is shared, damaged or cannot be written.
#include "process/backends.hpp"

#include <ctrl/dynamic.h>

#include <filesystem>
#include <fstream>

namespace ctrl::test {
namespace {

namespace fs = std::filesystem;

BACKEND_SUITE_UNDER(KernelCache, CTRL_POLICY_ASYNC);

// Only a kernel from text is compiled for the CPU.
void compile_and_run(PCtrl ctrl) {
    const Tile tile = new_tile(3);
    if (Ctrl_Device(ctrl).name == std::string("cpu")) {
        const CtrlPrototype *kernel = ctrl_define_generic(
            CTRL_HERE, "number(OUT uint32_t a)", nullptr, "hit(a, threadId.x) = threadId.x;");
        const CtrlArgument a{ctrl_type_named("uint32_t"), nullptr, {tile.data, tile.view}};
        ctrl_launch_with(CTRL_HERE, ctrl, kernel, nullptr, &a, 1);
    } else {
        count_up(ctrl, tile, 0);
    }
    REQUIRE(values(tile) == sequence(3));
}

TEST_P(KernelCache, MayBeRacedForTruncatedOrUnwritable) {
    if (GetParam().device.starts_with("mock"))
        GTEST_SKIP() << "a mock compiles nothing";
    std::string folder = fs::temp_directory_path() / "ctrl-cache-XXXXXX";
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    const fs::path ours = fs::path(folder) / "ctrl";
    const auto start = [&](CtrlPolicy policy) {
        return start_child([&] {
            setenv("XDG_CACHE_HOME", folder.c_str(), 1);
            run_as_main([=] { compile_and_run(open(policy)); });
        });
    };
    const auto race = [&](const char *what) {
        for (const pid_t child : {start(CTRL_POLICY_SYNC), start(CTRL_POLICY_ASYNC)})
            EXPECT_EQ(status_of(child), 0) << "with a cache that is " << what;
    };

    race("empty");
    int truncated = 0;
    for (const fs::directory_entry &entry : fs::recursive_directory_iterator(ours)) {
        if (entry.is_regular_file()) {
            fs::resize_file(entry, entry.file_size() / 2);
            truncated++;
        }
    }
    EXPECT_GT(truncated, 0);
    race("truncated");

    // Permissions would not stop root.
    fs::remove_all(ours);
    std::ofstream(ours) << "This is no folder.";
    race("unwritable");
    fs::remove_all(folder);
}

} // namespace
} // namespace ctrl::test
