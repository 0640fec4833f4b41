// Choosing devices, broken plugins, and devices that are lost.
#include "process/backends.hpp"
#include "support/actions.hpp"
#include "support/paths.hpp"

#include <algorithm>
#include <thread>

CTRL_KERNEL_PROTO(store_far_away, 1, CUDA, 1, OUT, HitTile_uint32_t, to);
CTRL_KERNEL(store_far_away, CUDA, KHitTile_uint32_t to, { hit_tileData(to)[1LL << 44] = 1; });

namespace ctrl::test {
namespace {

bool contains(const char *text, std::string_view part) {
    return text && std::string_view(text).find(part) != std::string_view::npos;
}

void require_that_it_works(PCtrl ctrl) {
    const Tile tile = new_tile(3);
    REQUIRE(count_up(ctrl, tile, 1) == CTRL_OK);
    REQUIRE(values(tile) == sequence(3, 1));
}

TEST(Auto, NeverTakesAnEmulator) {
    expect_success([] {
        unsetenv("CTRL_DEVICE");
        REQUIRE(!Ctrl_Device(open_async("auto")).emulator);
    });
}

TEST(Auto, TakesTheDeviceThatTheEnvironmentNames) {
    expect_success([] {
        setenv("CTRL_DEVICE", "mock:2", 1);
        REQUIRE(contains(Ctrl_Device(open_async("auto")).name, "mock:2"));
        REQUIRE(contains(Ctrl_Device(open_async("cpu")).name, "cpu"));
    });
    expect_failure(testing::HasSubstr("abacus"), [] {
        setenv("CTRL_DEVICE", "abacus", 1);
        open_async("auto");
    });
}

BACKEND_SUITE(BesideBrokenPlugins);

TEST_P(BesideBrokenPlugins, AProgramRuns) {
    expect_success([] {
        add_backend_folder(program_folder() / BIN_TO_BROKEN);
        require_that_it_works(open());
    });
}

TEST(Plugins, ThatAreBrokenCostOnlyTheirOwnDevices) {
    expect_success([] {
        add_backend_folder("/dev/null/none");
        add_backend_folder(program_folder() / BIN_TO_BROKEN);
        Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
        for (const char *name : {"auto", "cpu", "mock:0"})
            require_that_it_works(open_async(name));

        const std::vector<CtrlDeviceInfo> devices = list_devices();
        for (const auto &[backend, cause] : {std::pair<std::string, const char *>{"text", "ELF"},
                                             {"outdated", "version"},
                                             {"driverless", "the driver is missing"}}) {
            const auto entry = std::ranges::find(devices, backend, &CtrlDeviceInfo::name);
            REQUIRE(entry != devices.end());
            REQUIRE(contains(entry->problem, cause));
            REQUIRE(!open_async((backend + ":0").c_str()));
            REQUIRE(Ctrl_LastStatus() == CTRL_ERROR_NO_DEVICE);
            REQUIRE(contains(Ctrl_LastError(), cause));
        }
    });
}

TEST(LostDevice, IsFatalByDefault) {
    expect_failure(testing::HasSubstr("fell off its bus"), [] {
        PCtrl ctrl = open_async("mock:0");
        Ctrl_Launch(ctrl, mock_lose_device, Ctrl_Threads(1), new_tile(1));
        Ctrl_GlobalSync(ctrl);
    });
}

// `cause` is in the error's text.
void lose_a_device(const char *device, CtrlPolicy policy, const char *other, const char *cause,
                   const std::function<void(PCtrl, const Tile &)> &ruin) {
    constexpr CtrlStatus lost = CTRL_ERROR_DEVICE_LOST;
    Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
    PCtrl ctrl = Ctrl_Open(device, policy);
    PCtrl survivor = open_async(other);
    const Tile held_alone = new_tile(3);
    const Tile also_on_host = new_tile(3);
    const Tile written = new_tile(3);
    const Tile dependent = new_tile(3);
    count_up(ctrl, held_alone, 1);
    count_up(ctrl, also_on_host, 1);
    Ctrl_ReadTile(ctrl, also_on_host);
    REQUIRE(Ctrl_GlobalSync(ctrl) == CTRL_OK);

    ruin(ctrl, written);
    for (int i = 0; i < 50; i++)
        blend(ctrl, also_on_host, written);
    assign(survivor, written, dependent);
    REQUIRE(Ctrl_WaitTile(ctrl, written) == lost);
    REQUIRE(contains(Ctrl_LastError(), device) && contains(Ctrl_LastError(), cause));
    REQUIRE(Ctrl_WaitTile(survivor, dependent) == lost);
    REQUIRE(Ctrl_WaitTile(survivor, held_alone) == lost);
    Ctrl_GlobalSync(ctrl);
    Ctrl_GlobalSync(survivor);

    const CtrlStatus issued = count_up(ctrl, new_tile(3), 1);
    REQUIRE((issued == CTRL_OK ? Ctrl_GlobalSync(ctrl) : issued) == lost);
    Ctrl_Destroy(ctrl);

    REQUIRE(Ctrl_Discard(survivor, held_alone) == CTRL_OK);
    REQUIRE(blend(survivor, also_on_host, held_alone) == CTRL_OK);
    REQUIRE(values(held_alone) == sequence(3, 1));
    // A group leaves it out, even for a kernel that it has never compiled.
    PCtrl group = Ctrl_Open((device + std::string("+") + other).c_str(), policy);
    const Tile sum = new_tile(1);
    REQUIRE(add_up(group, also_on_host, sum) == CTRL_OK);
    REQUIRE(hitGet(sum, 0) == 6);
    REQUIRE(Ctrl_Free(survivor, held_alone, also_on_host) == CTRL_OK);
    REQUIRE(Ctrl_Destroy(survivor) == CTRL_OK);
}

TEST(LostDevice, PoisonsWhatItAloneHeldAndSparesTheRest) {
    for (const char *device : {"mock:0", "mock:2"})
        for (const CtrlPolicy policy : {CTRL_POLICY_SYNC, CTRL_POLICY_ASYNC})
            expect_success([=] {
                lose_a_device(device, policy, "mock:1", "fell off its bus",
                              [](PCtrl ctrl, const Tile &to) {
                                  Ctrl_Launch(ctrl, mock_lose_device, Ctrl_Threads(1), to);
                              });
            });
}

TEST(LostDevice, ACopyThatWasSentAheadToItFailsNobody) {
    expect_success([] {
        Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
        PCtrl host = Ctrl_Open("cpu", CTRL_POLICY_SYNC);
        PCtrl device = Ctrl_Open("mock:1", CTRL_POLICY_SYNC);
        const Tile tile = new_tile(3), copy = new_tile(3);
        for (int i = 0; i < 3; i++) {
            count_up(host, tile, 1);
            assign(device, tile, copy);
        }
        const TileAction lose_it = [&](const Tile &) {
            std::thread([&] {
                Ctrl_Launch(device, mock_lose_device, Ctrl_Threads(1), copy);
            }).join();
        };
        REQUIRE(Ctrl_HostTask(host, act_io, tile, &lose_it) == CTRL_OK);
        REQUIRE(Ctrl_Traffic(device).uploaded == 4 * 3 * sizeof(std::uint32_t));
        REQUIRE(Ctrl_GlobalSync(host) == CTRL_OK);
        REQUIRE(values(tile) == sequence(3, 1));
    });
}

TEST(LostDevice, ACudaKernelThatFaultsLeavesTheCpuWorking) {
    if (!is_present("cuda:0"))
        GTEST_SKIP() << "there is no CUDA device";
    for (const CtrlPolicy policy : {CTRL_POLICY_SYNC, CTRL_POLICY_ASYNC})
        expect_success([=] {
            lose_a_device("cuda:0", policy, "cpu", "CUDA_ERROR", [](PCtrl ctrl, const Tile &to) {
                Ctrl_Launch(ctrl, store_far_away, Ctrl_Threads(1), to);
            });
        });
}

} // namespace
} // namespace ctrl::test
