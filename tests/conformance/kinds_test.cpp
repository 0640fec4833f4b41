// Which implementation a device takes, and library kernels.
#include "conformance/fixture.hpp"

#include <map>

// Each implementation writes a letter of its own.
CTRL_KERNEL_PROTO(tell_kind, 5, GENERIC, GPU, CPU, CUDA, OPENCLGPU, 1, OUT, HitTile_uint32_t, out);
CTRL_KERNEL(tell_kind, GENERIC, KHitTile_uint32_t out, { hit(out, 0) = 'G'; });
CTRL_KERNEL(tell_kind, GPU, KHitTile_uint32_t out, { hit(out, 0) = 'P'; });
CTRL_KERNEL(tell_kind, CPU, KHitTile_uint32_t out, { hit(out, 0) = 'C'; });
CTRL_KERNEL(tell_kind, CUDA, KHitTile_uint32_t out, { hit(out, 0) = 'U'; });
CTRL_KERNEL(tell_kind, OPENCLGPU, KHitTile_uint32_t out, { hit(out, 0) = 'O'; });

CTRL_KERNEL_PROTO(tell_library, 4, CPU, CPULIB, GENERIC, GPU, 1, OUT, HitTile_uint32_t, out);
CTRL_KERNEL(tell_library, GENERIC, KHitTile_uint32_t out, { hit(out, 0) = 'G'; });
CTRL_KERNEL(tell_library, GPU, KHitTile_uint32_t out, { hit(out, 0) = 'P'; });
CTRL_KERNEL(tell_library, CPU, KHitTile_uint32_t out, { hit(out, 0) = 'C'; });
CTRL_KERNEL(tell_library, CPULIB, KHitTile_uint32_t out, { hit(out, 0) = 'L'; });

CTRL_KERNEL_PROTO(call_library, 2, CPULIB, CUDALIB, 2, INVAL, uintptr_t, action, IO,
                  HitTile_uint32_t, tile);
CTRL_KERNEL(call_library, CPULIB, uintptr_t action, KHitTile_uint32_t tile,
            { (*reinterpret_cast<TileActionPointer>(action))(tile); });
CTRL_KERNEL(call_library, CUDALIB, uintptr_t action, KHitTile_uint32_t tile,
            { (*reinterpret_cast<TileActionPointer>(action))(tile); });

CTRL_KERNEL_PROTO(scale_in_library, 1, CPULIB, 2, IN, HitTile_uint32_t, from, OUT, HitTile_uint32_t,
                  to);
CTRL_KERNEL(scale_in_library, CPULIB, KHitTile_uint32_t from, KHitTile_uint32_t to, {
    auto *scratch = static_cast<uint32_t *>(Ctrl_Workspace(threadCount.x * sizeof(uint32_t)));
    for (int i = 0; i < threadCount.x; i++)
        scratch[i] = 2 * hit_tileData(from)[i * hit_tileStride(from, 0)];
    std::copy_n(scratch, threadCount.x, hit_tileData(to));
});

namespace ctrl::test {
namespace {

CONFORMANCE_SUITE(Kinds);

TEST_P(Kinds, TheMostSpecificOneWins) {
    // What tell_kind and tell_library answer, by device or else by backend.
    const std::map<std::string, std::string> answers{
        {"cpu", "CL"},    {"cuda", "UP"}, {"opencl", "OP"}, {"fpga", "GG"},
        {"mock:0", "CL"}, {"mock", "GG"}, {"mock:3", "CL"}};
    const std::string name =
        answers.contains(device()) ? device() : device().substr(0, device().find(':'));
    if (!answers.contains(name))
        GTEST_SKIP() << "the kinds of " << device() << " are not known here";
    const Tile first = make(hitNewShapeSize(1));
    const Tile second = make(hitNewShapeSize(1));
    Ctrl_Launch(ctrl, tell_kind, Ctrl_Threads(1), first);
    Ctrl_Launch(ctrl, tell_library, Ctrl_Threads(1), second);
    EXPECT_EQ((std::string{static_cast<char>(hit(first, 0)), static_cast<char>(hit(second, 0))}),
              answers.at(name));
}

class LibraryFixture : public Conformance {
  protected:
    std::uintptr_t library(TileAction action) {
        return reinterpret_cast<std::uintptr_t>(task(std::move(action)));
    }

    // The status of a launch, whichever call reports it.
    Outcome run(const Tile &tile, TileAction action) {
        const auto call = library(std::move(action));
        Outcome issued = ATTEMPT(Ctrl_Launch(ctrl, call_library, Ctrl_Threads(1), call, tile));
        const Outcome synced = issued.status == CTRL_OK ? ATTEMPT(Ctrl_GlobalSync(ctrl)) : issued;
        return {issued.site, synced.status, synced.text};
    }
};

CONFORMANCE_SUITE_UNDER(Libraries, LibraryFixture, CTRL_POLICY_SYNC, CTRL_POLICY_ASYNC);

TEST_P(Libraries, RunOnceForEachLaunch) {
    const Tile tile = make(hitNewShapeSize(1));
    int calls = 0;
    const auto count = library([&](const Tile &) {
        calls++;
        EXPECT_EQ(Ctrl_Stream() != nullptr, device().starts_with("cuda"));
    });
    for (int i = 0; i < 30; i++)
        LAUNCH_OR_SKIP(ctrl, call_library, Ctrl_Threads(1000, 1000), count, tile);
    Ctrl_GlobalSync(ctrl);
    EXPECT_EQ(calls, 30);
}

TEST_P(Libraries, AreOrderedWithOtherKernelsAndGetAWorkspace) {
    const Tile from = make(hitNewShapeSize(8));
    const Tile even = Ctrl_Select(uint32_t, from, hitShape((0, 7, 2)));
    const Tile doubled = make(hitNewShapeSize(4));
    const Tile sum = make(hitNewShapeSize(4));
    Values expected(4);
    for (int round = 0; round < 40; round++) {
        count_up(ctrl, from, round);
        LAUNCH_OR_SKIP(ctrl, scale_in_library, Ctrl_Threads(4), even, doubled);
        blend(ctrl, doubled, sum);
        for (int i = 0; i < 4; i++)
            expected[i] = 3 * expected[i] + 2 * (round + 2 * i);
    }
    EXPECT_EQ(values(sum), expected);
}

TEST_P(Libraries, KeepOneHandleForEachLane) {
    const Tile tile = make(hitNewShapeSize(1));
    std::map<void *, int> uses;
    const auto use_handle = library([&](const Tile &) {
        constexpr auto create = [] { return std::malloc(1); };
        void *handle = Ctrl_LaneHandle(create, std::free);
        EXPECT_EQ(Ctrl_LaneHandle(create, std::free), handle);
        uses[handle]++;
    });
    const int launches = 4 * info().units + 20;
    for (int i = 0; i < launches; i++)
        LAUNCH_OR_SKIP(ctrl, call_library, Ctrl_Threads(1), use_handle, tile);
    Ctrl_GlobalSync(ctrl);
    EXPECT_FALSE(uses.contains(nullptr));
    EXPECT_LE(uses.size(), launches / 2U);
}

TEST_P(Libraries, ReportFailure) {
    const Tile tile = make(hitNewShapeSize(1));
    const Outcome result = run(tile, [](const Tile &) { Ctrl_Fail("status %d", 13); });
    if (result.status == CTRL_ERROR_NO_KERNEL)
        GTEST_SKIP() << device() << " runs no library kernel";
    EXPECT_TRUE(reports(result, CTRL_ERROR_TASK, {"call_library", "status 13"}));
    EXPECT_EQ(ATTEMPT(Ctrl_ReadTile(ctrl, tile)).status, CTRL_ERROR_TASK);
}

TEST_P(Libraries, FailIfThereIsNoWorkspace) {
    const Outcome result = run(make(hitNewShapeSize(1)), [](const Tile &) {
        EXPECT_EQ(Ctrl_Workspace(std::size_t{1} << 50), nullptr);
    });
    if (result.status == CTRL_ERROR_NO_KERNEL)
        GTEST_SKIP() << device() << " runs no library kernel";
    EXPECT_TRUE(reports(result, CTRL_ERROR_NO_MEMORY, {"call_library", "memory"}));
}

} // namespace
} // namespace ctrl::test
