#include "conformance/fixture.hpp"

#include <thread>

namespace ctrl::test {
namespace {

CONFORMANCE_SUITE(Controllers);

TEST_P(Controllers, DescribeTheirDevice) {
    const CtrlDeviceInfo mine = info();
    EXPECT_EQ(mine.name, device());
    EXPECT_STRNE(mine.model, "");
    EXPECT_EQ(mine.problem, nullptr);
    EXPECT_GT(mine.memory, 0U);
    EXPECT_GT(mine.units, 0);
}

TEST_P(Controllers, PassATileThroughEveryOtherDevice) {
    const Tile tile = make(hitNewShapeSize(300), 1);
    Values expected = values(tile);
    for (const std::string &name : devices_under_test()) {
        for (PCtrl each : {ctrl, open(name)}) {
            blend(each, tile, tile);
            for (std::uint32_t &element : expected)
                element = 4 * element % 1000;
            Ctrl_HostTask(each, act_io, tile, task([](const Tile &given) {
                              for (int i = 0; i < 300; i++)
                                  hit(given, i) %= 1000;
                          }));
        }
    }
    EXPECT_EQ(values(tile), expected);
}

TEST_P(Controllers, AssembleATileFromPartsWrittenOnEveryDevice) {
    const auto count = static_cast<int>(devices_under_test().size());
    const Tile tile = make(hitNewShapeSize(50 * count));
    Values expected(50 * count);
    for (int part = 0; part < count; part++) {
        const Tile view = Ctrl_Select(uint32_t, tile, hitShape((part, 50 * count - 1, count)));
        count_up(open(devices_under_test()[part]), view, 1000 * part);
        for (int i = 0; i < 50; i++)
            expected[part + i * count] = 1000 * part + i;
    }
    const Tile copy = make(hitNewShapeSize(50 * count));
    assign(ctrl, tile, copy);
    EXPECT_EQ(values(copy), expected);
}

TEST_P(Controllers, OfBothPoliciesShareADevice) {
    PCtrl other =
        open(device(), policy() == CTRL_POLICY_SYNC ? CTRL_POLICY_ASYNC : CTRL_POLICY_SYNC);
    const Tile one = make(hitNewShapeSize(1), 1);
    const Tile tile = make(hitNewShapeSize(1));
    std::uint32_t expected = 0;
    for (int i = 0; i < 40; i++) {
        blend(i % 3 ? ctrl : other, one, tile);
        expected = 3 * expected + 1;
    }
    EXPECT_EQ(hit(tile, 0), expected);
}

TEST_P(Controllers, TakeRequestsFromManyThreads) {
    constexpr int threads = 6;
    constexpr int rounds = 60;
    const Tile input = make(hitNewShapeSize(1, 16), 1);
    const Tile rows = make(hitNewShapeSize(threads, 16));
    const Tile shared = make(hitNewShapeSize(1, 16));
    const auto expected_after = [](int launches) {
        Values result(16);
        for (int launch = 0; launch < launches; launch++)
            for (int i = 0; i < 16; i++)
                result[i] = 3 * result[i] + i + 1;
        return result;
    };
    const auto issue = [&](int me) {
        PCtrl mine = me % 2 ? ctrl : Ctrl_Open(device().c_str(), policy());
        const Tile row = Ctrl_Select(uint32_t, rows, hitShape((me, me), (0, 15)));
        for (int round = 1; round <= rounds; round++) {
            const Tile scratch = Ctrl_Alloc(mine, uint32_t, hitNewShapeSize(1, 16));
            EXPECT_OK(assign(mine, input, scratch));
            EXPECT_OK(blend(mine, scratch, row));
            EXPECT_OK(blend(mine, input, shared));
            EXPECT_OK(Ctrl_Free(mine, scratch));
            if (round % 20 == 0) {
                EXPECT_OK(Ctrl_ReadTile(mine, row));
                EXPECT_EQ(raw_values(row), expected_after(round));
                EXPECT_OK(Ctrl_GlobalSync(mine));
            }
        }
        if (mine != ctrl) {
            EXPECT_OK(Ctrl_Destroy(mine));
        }
    };
    {
        std::vector<std::jthread> issuers(threads);
        for (int me = 0; me < threads; me++)
            issuers[me] = std::jthread(issue, me);
    }
    EXPECT_EQ(values(shared), expected_after(threads * rounds));
}

// Each request must take its place on all of its tiles at once, or the two would wait in a circle.
TEST_P(Controllers, OrderRequestsThatCrossBetweenThreads) {
    const Tile a = make(hitNewShapeSize(8), 5);
    const Tile b = make(hitNewShapeSize(8), 5);
    const auto issue = [&](Tile from, Tile to) {
        for (int i = 0; i < 300; i++)
            EXPECT_OK(assign(ctrl, from, to));
    };
    {
        const std::jthread forth(issue, a, b);
        const std::jthread back(issue, b, a);
    }
    EXPECT_EQ(values(a), sequence(8, 5));
    EXPECT_EQ(values(b), sequence(8, 5));
}

TEST_P(Controllers, ScopeOfControllersProgramsRunsOnce) {
    const Tile tile = make(hitNewShapeSize(1), 1);
    __ctrl_block__(1) {
        blend(ctrl, tile, tile);
    }
    EXPECT_EQ(hit(tile, 0), 4U);
}

TEST(Opening, ByTypeGivesTheNamedDevice) {
    PCtrl ctrl = Ctrl_Create(CTRL_TYPE_CPU, CTRL_POLICY_ASYNC, 0, nullptr);
    ASSERT_NE(ctrl, nullptr) << Ctrl_LastError();
    EXPECT_STREQ(Ctrl_Device(ctrl).name, "cpu");
    EXPECT_OK(Ctrl_Destroy(ctrl));
}

TEST(Opening, ListingFillsNoMoreThanItsCapacity) {
    std::array<CtrlDeviceInfo, 2> devices{};
    EXPECT_GE(Ctrl_ListDevices(devices.data(), 1), 5) << "the CPU and the four mocks";
    EXPECT_NE(devices[0].name, nullptr);
    EXPECT_EQ(devices[1].name, nullptr);
}

} // namespace
} // namespace ctrl::test
