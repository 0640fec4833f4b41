// Groups of the CPU and each other device.
#include "conformance/fixture.hpp"

#include <numeric>

CTRL_KERNEL_PROTO(mark_rows, 2, GENERIC, CPULIB, 1, OUT, HitTile_uint32_t, to);
CTRL_KERNEL_ACCESS(mark_rows, to, CTRL_BLOCK);
CTRL_KERNEL(mark_rows, GENERIC, KHitTile_uint32_t to, { hit(to, threadId.x) = 1; });
CTRL_KERNEL(mark_rows, CPULIB, KHitTile_uint32_t to, {
    for (int64_t i = 0; i < threadCount.x; i++)
        hit(to, i) = 2;
});

CTRL_KERNEL_PROTO(cpu_only, 1, CPULIB, 1, OUT, HitTile_uint32_t, to);
CTRL_KERNEL(cpu_only, CPULIB, KHitTile_uint32_t to, { hit(to, 0) = 7; });

CTRL_KERNEL_PROTO(mark_interior, 1, GENERIC, 1, OUT, HitTile_uint32_t, to);
CTRL_KERNEL_ACCESS(mark_interior, to, CTRL_HALO(1));
CTRL_KERNEL(mark_interior, GENERIC, KHitTile_uint32_t to, { hit(to, threadId.x + 1) = 1; });

namespace ctrl::test {
namespace {

class WithCpu : public Conformance {
  protected:
    void SetUp() override {
        Conformance::SetUp();
        if (device() == "cpu" || device().find('+') != std::string::npos)
            GTEST_SKIP() << device() << " cannot join the CPU in a group";
    }

    // It gives the CPU the first quarter.
    PCtrl quarters() { return open("cpu=1+" + device() + "=3"); }
};

CONFORMANCE_SUITE_UNDER(Groups, WithCpu, CTRL_POLICY_SYNC, CTRL_POLICY_ASYNC);

TEST_P(Groups, EachMemberRunsItsOwnBestImplementation) {
    const Tile alone = make(hitNewShapeSize(1)), tile = make(hitNewShapeSize(8));
    Ctrl_Launch(ctrl, mark_rows, Ctrl_Threads(1), alone);
    Ctrl_Launch(quarters(), mark_rows, Ctrl_Threads(8), tile);
    Values expected(8, hitGet(alone, 0));
    expected[0] = expected[1] = 2;
    EXPECT_EQ(values(tile), expected);
}

TEST_P(Groups, InALoopOnlyHalosMove) {
    const Index space{40, 30, 1, 1};
    PCtrl group = quarters();
    Tile from = make(hitNewShapeSize(40, 30), 1), to = make(hitNewShapeSize(40, 30));
    Values model = values(from), other(model.size());
    CtrlTraffic before{};
    for (int step = 0; step < 8; step++) {
        before = step == 3 ? Ctrl_Traffic(group) : before;
        EXPECT_OK(Ctrl_Launch(group, smear, Ctrl_Threads(40, 30), from, to));
        std::ranges::transform(
            other, smear_terms(model, 30, space), other.begin(),
            [](std::uint32_t old, std::uint32_t term) { return 3 * old + term; });
        std::swap(from, to);
        std::swap(model, other);
    }
    const std::size_t halos = info().shares_host_memory ? 0 : 5 * 2 * 30 * sizeof(std::uint32_t);
    EXPECT_EQ(Ctrl_Traffic(group).uploaded - before.uploaded, halos);
    EXPECT_EQ(Ctrl_Traffic(group).downloaded - before.downloaded, halos);
    EXPECT_EQ(values(from), model);
}

TEST_P(Groups, ReductionsCombineAcrossMembers) {
    for (PCtrl group : {quarters(), open("cpu+" + device())}) {
        for (const std::uint32_t count : {0U, 1U, 1001U, 50'001U}) {
            const Tile sum = make(hitNewShapeSize(1), 9);
            EXPECT_OK(add_up(group, make(hitNewShapeSize(count), 1), sum));
            EXPECT_EQ(hitGet(sum, 0), std::uint64_t{count} * (count + 1) / 2);
        }
    }
}

TEST_P(Groups, ThreadsThatWriteBesideTheirElementStayTogether) {
    const Tile tile = make(hitNewShapeSize(6));
    EXPECT_OK(Ctrl_Launch(quarters(), mark_interior, Ctrl_Threads(4), tile));
    EXPECT_EQ(values(tile), (Values{0, 1, 1, 1, 1, 0}));
}

TEST_P(Groups, AKernelRunsOnTheMembersThatHaveIt) {
    const Tile tile = make(hitNewShapeSize(1));
    EXPECT_OK(Ctrl_Launch(open(device() + "+cpu"), cpu_only, Ctrl_Threads(1), tile));
    EXPECT_EQ(values(tile), Values{7});
}

TEST_P(Groups, TheNameListsTheMembers) {
    EXPECT_EQ(Ctrl_Device(open(" CPU + " + device())).name, "cpu+" + device());
    const auto try_open = [&](const std::string &spec) {
        return Ctrl_Open(spec.c_str(), policy());
    };
    const auto says = [&](const std::string &spec, const char *cause) {
        EXPECT_THAT(ATTEMPT(try_open(spec)).text, testing::HasSubstr(cause)) << spec;
    };
    says("cpu+", "must name each member");
    says("cpu+cpu:0", "names cpu twice");
    says("cpu+absent:0", "those present are");
    says("cpu=1+" + device(), "every member or to none");
    says("cpu=0+" + device() + "=1", "above 0");
}

} // namespace
} // namespace ctrl::test
