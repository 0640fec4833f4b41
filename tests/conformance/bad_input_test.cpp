// Calls that are refused at once. Each names its place and its cause, and changes nothing.
#include "conformance/fixture.hpp"

#include <thread>
#include <utility>

CTRL_KERNEL_PROTO(only_on_cpu, 1, CPULIB, 1, OUT, HitTile_uint32_t, out);
CTRL_KERNEL(only_on_cpu, CPULIB, KHitTile_uint32_t out, {});
CTRL_KERNEL_PROTO(only_on_cuda, 1, CUDA, 1, OUT, HitTile_uint32_t, out);
CTRL_KERNEL(only_on_cuda, CUDA, KHitTile_uint32_t out, {});

namespace ctrl::test {
namespace {

constexpr CtrlStatus invalid = CTRL_ERROR_INVALID;

CONFORMANCE_SUITE(BadInput);

TEST_P(BadInput, AnAbsentDeviceListsThosePresent) {
    for (const char *name : {"cuda:99", "mock:4", "abacus", "cpu:7"})
        EXPECT_ERROR(Ctrl_Open(name, policy()), CTRL_ERROR_NO_DEVICE, name, device().c_str());
    EXPECT_ERROR(Ctrl_Create(CTRL_TYPE_CUDA, policy(), 99, nullptr), CTRL_ERROR_NO_DEVICE, "99");
}

TEST_P(BadInput, AMalformedDeviceName) {
    for (const char *name : {"", "mock:", "mock:-1", "mock:1x", "mock:99999999999999999999"})
        EXPECT_THAT(ATTEMPT(Ctrl_Open(name, policy())).status,
                    testing::AnyOf(CTRL_ERROR_NO_DEVICE, invalid))
            << name;
    EXPECT_ERROR(Ctrl_Open(nullptr, policy()), invalid, "NULL|null");
}

TEST_P(BadInput, AMissingOrDestroyedController) {
    const Tile tile = make(hitNewShapeSize(1));
    const Ctrl_Thread one = Ctrl_Threads(1);
    PCtrl destroyed = std::exchange(ctrl, nullptr);
    Ctrl_Destroy(destroyed);
    for (PCtrl bad : {PCtrl{}, destroyed}) {
        EXPECT_ERROR(Ctrl_Launch(bad, count_up, one, 1, 1, 0, tile), invalid, "controller");
        EXPECT_ERROR(Ctrl_HostTask(bad, spoil, tile), invalid, "controller");
        EXPECT_ERROR(Ctrl_MoveTo(bad, tile), invalid, "controller");
        EXPECT_ERROR(Ctrl_GlobalSync(bad), invalid, "controller");
    }
    EXPECT_ERROR(Ctrl_Destroy(destroyed), invalid, "controller");
}

TEST_P(BadInput, AViewOutsideItsParent) {
    const Tile tile = make(hitNewShapeSize(4, 6));
    const Tile view = Ctrl_Select(uint32_t, tile, hitShape((0, 1), (0, 2)));
    for (const HitShape &shape : {hitShape((0, 4), (0, 5)), hitShape((0, 3), (-1, 5)),
                                  hitShape((0, 3), (6, 6)), hitShape((0, INT64_MAX), (0, 0))})
        EXPECT_ERROR(Ctrl_Select(uint32_t, tile, shape), invalid, "outside|past the limit");
    const HitShape inside_the_root = hitShape((0, 2), (0, 2));
    EXPECT_ERROR(Ctrl_Select(uint32_t, view, inside_the_root), invalid, "outside");
}

TEST_P(BadInput, AMalformedView) {
    const Tile tile = make(hitNewShapeSize(6));
    EXPECT_ERROR(Ctrl_Select(uint32_t, tile, hitShape((0, 5, 0))), invalid, "stride");
    EXPECT_ERROR(Ctrl_Select(uint32_t, tile, hitShape((0, 5, -1))), invalid, "stride");
    EXPECT_ERROR(Ctrl_Select(uint32_t, tile, hitShape((4, 1))), invalid, "4");
    EXPECT_ERROR(Ctrl_Select(uint32_t, tile, hitShape((0, 1), (0, 0))), invalid, "rank|dimension");
}

TEST_P(BadInput, NegativeExtentsAndLanes) {
    const Tile tile = make(hitNewShapeSize(1));
    const Ctrl_Thread negative = Ctrl_Threads(-2);
    EXPECT_ERROR(Ctrl_Alloc(ctrl, uint32_t, hitNewShapeSize(3, -2)), invalid, "negative|-2");
    EXPECT_ERROR(Ctrl_Launch(ctrl, count_up, negative, 1, 1, 0, tile), invalid, "count_up", "-2");
    for (const int lane : {-1, CTRL_MAX_HOST_LANES})
        EXPECT_ERROR(Ctrl_HostTaskOn(ctrl, lane, spoil, tile), invalid, "lane");
}

TEST_P(BadInput, AKernelWithNoImplementationForTheDevice) {
    const Tile tile = make(hitNewShapeSize(3), 1);
    const Ctrl_Thread one = Ctrl_Threads(1);
    const Outcome result = device().starts_with("cuda")
                               ? ATTEMPT(Ctrl_Launch(ctrl, only_on_cpu, one, tile))
                               : ATTEMPT(Ctrl_Launch(ctrl, only_on_cuda, one, tile));
    EXPECT_TRUE(reports(result, CTRL_ERROR_NO_KERNEL, {"only_on_c", device().c_str(), "GENERIC"}));
    EXPECT_EQ(values(tile), sequence(3, 1));
}

TEST_P(BadInput, ABodyThatFailsToCompile) {
    if (device() == "cpu")
        GTEST_SKIP() << "the CPU compiles nothing at run time";
    if (device().starts_with("fpga"))
        GTEST_SKIP() << "an FPGA runs no GPU kernel; its own suite has a GENERIC one that fails";
    const Tile tile = make(hitNewShapeSize(3), 1);
    const Ctrl_Thread one = Ctrl_Threads(1);
    for (int attempt = 0; attempt < 2; attempt++)
        EXPECT_ERROR(Ctrl_Launch(ctrl, mock_refuse_source, one, tile), CTRL_ERROR_COMPILE,
                     "mock_refuse_source", "not_declared", on_mock() ? "mock" : "kernels\\.c");
    EXPECT_EQ(values(tile), sequence(3, 1));
}

TEST_P(BadInput, AFreedTile) {
    const Tile freed = hitNewTile(uint32_t, hitNewShapeSize(3));
    const Tile view = Ctrl_Select(uint32_t, freed, hitShape((1, 2)));
    Ctrl_Free(ctrl, freed);
    // It may take the freed tile's place, and must not be taken for it.
    const Tile next = make(hitNewShapeSize(3), 1);
    const Ctrl_Thread two = Ctrl_Threads(2);
    for (const Tile &bad : {freed, view}) {
        EXPECT_ERROR(Ctrl_Launch(ctrl, blend, two, 1, 1, bad, next), invalid, "blend", "freed");
        EXPECT_ERROR(Ctrl_HostTask(ctrl, spoil, bad), invalid, "spoil", "freed");
        EXPECT_ERROR(Ctrl_Select(uint32_t, bad, hitShape((0, 0))), invalid, "freed");
        EXPECT_ERROR(Ctrl_MoveTo(ctrl, bad), invalid, "freed");
        EXPECT_ERROR(Ctrl_MoveFrom(ctrl, bad), invalid, "freed");
        EXPECT_ERROR(Ctrl_WaitTile(ctrl, bad), invalid, "freed");
        EXPECT_ERROR(Ctrl_ReadTile(ctrl, bad), invalid, "freed");
        EXPECT_ERROR(Ctrl_Discard(ctrl, next, bad), invalid, "freed");
    }
    EXPECT_ERROR(Ctrl_Free(ctrl, next, freed), invalid, "freed");
    ASSERT_EQ(Ctrl_ReadTile(ctrl, next), CTRL_OK) << Ctrl_LastError();
    EXPECT_EQ(raw_values(next), sequence(3, 1));
}

TEST_P(BadInput, ATileThatWasNeverMade) {
    const Tile none{};
    const Ctrl_Thread one = Ctrl_Threads(1);
    EXPECT_ERROR(Ctrl_Launch(ctrl, count_up, one, 1, 1, 0, none), invalid, "count_up", "tile");
    EXPECT_ERROR(Ctrl_WaitTile(ctrl, none), invalid, "tile");
}

TEST_P(BadInput, ATileThatNoMemoryCouldHold) {
    const HitShape petabytes = hitNewShapeSize(1 << 25, 1 << 25);
    EXPECT_ERROR(Ctrl_Alloc(ctrl, uint32_t, petabytes), CTRL_ERROR_NO_MEMORY, "memory");
    const HitShape overflowing = hitNewShapeSize(1 << 16, 1 << 16, 1 << 16, 1 << 16);
    EXPECT_THAT(ATTEMPT(hitNewTile(uint32_t, overflowing)).status,
                testing::AnyOf(CTRL_ERROR_NO_MEMORY, invalid));
}

TEST_P(BadInput, ATileThatTheDeviceCannotHold) {
    if (info().shares_host_memory)
        GTEST_SKIP() << device() << " has no memory of its own";
    const Tile huge = make(hitNewShapeSize(info().memory / sizeof(std::uint32_t) + 1));
    ASSERT_NE(huge.data, nullptr) << Ctrl_LastError();
    const Tile tile = make(hitNewShapeSize(3), 1);
    const Ctrl_Thread three = Ctrl_Threads(3);
    EXPECT_ERROR(Ctrl_Launch(ctrl, assign, three, 1, 1, huge, tile), CTRL_ERROR_NO_MEMORY, "memory",
                 "CTRL_KERNEL_ACCESS", device().c_str());
    blend(ctrl, tile, tile);
    EXPECT_EQ(values(tile), (Values{4, 8, 12}));
}

TEST_P(BadInput, ATaskMayNeitherIssueNorWait) {
    const Tile tile = make(hitNewShapeSize(1));
    std::vector<CtrlStatus> statuses;
    std::string text;
    const Action *misbehave = task([&] {
        statuses = {count_up(ctrl, tile, 1),   Ctrl_HostTask(ctrl, spoil, tile),
                    Ctrl_WaitTile(ctrl, tile), Ctrl_Free(ctrl, tile),
                    Ctrl_Destroy(ctrl),        Ctrl_GlobalSync(ctrl)};
        text = Ctrl_LastError();
    });
    // On a thread of its own, since under the sync policy the task may set its issuer's last error.
    std::jthread([&] {
        Ctrl_HostTask(ctrl, act, misbehave);
        Ctrl_GlobalSync(ctrl);
    }).join();
    EXPECT_EQ(statuses, std::vector(6, invalid));
    EXPECT_THAT(text, testing::ContainsRegex("bad_input_test.cpp:[0-9]+.*task"));
    EXPECT_EQ(hit(tile, 0), 0U);
}

TEST_P(BadInput, EachThreadHasItsOwnLastError) {
    EXPECT_ERROR(Ctrl_GlobalSync(nullptr), invalid, "controller");
    std::jthread([] {
        EXPECT_STREQ(Ctrl_LastError(), "");
        EXPECT_EQ(Ctrl_LastStatus(), CTRL_OK);
    }).join();
    EXPECT_EQ(Ctrl_SetErrorMode(CTRL_ERRORS_RETURN), CTRL_ERRORS_RETURN);
}

} // namespace
} // namespace ctrl::test
