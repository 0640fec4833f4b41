// ctrl_launch_block: a part of a launch, on parts of its tiles.
#include "conformance/fixture.hpp"

namespace ctrl::test {
namespace {

constexpr Index space{23, 41, 1, 1};

class WithSmear : public Conformance {
  protected:
    // As the launcher of `smear` or of `smear_views` describes it.
    static CtrlPrototype prototype(bool by_views) {
        static CtrlImplementation *const plain[] = {&ctrl_kernel_smear_GENERIC};
        static CtrlImplementation *const views[] = {&ctrl_kernel_smear_views_GENERIC,
                                                    &ctrl_kernel_smear_views_CPULIB};
        static const CtrlParameter parameters[] = {
            {"from", CTRL_ROLE_IN, offsetof(CtrlArguments_smear, from), ctrl_type_uint32_t},
            {"to", CTRL_ROLE_IO, offsetof(CtrlArguments_smear, to), ctrl_type_uint32_t}};
        return {by_views ? "smear_views" : "smear",
                parameters,
                2,
                offsetof(CtrlArguments_smear, ctrl_end),
                by_views ? views : plain,
                by_views ? 2 : 1,
                nullptr,
                ctrl_access_smear};
    }

    CtrlStatus launch(CtrlSite site, bool by_views, CtrlIndex begin, CtrlIndex end,
                      const Tile &from, const Tile &to, const CtrlPlacement *placements) {
        static const std::array prototypes{prototype(false), prototype(true)};
        const Ctrl_Thread threads = Ctrl_Threads(space[0], space[1]);
        const CtrlArguments_smear arguments{from, to, 0};
        return ctrl_launch_block(site, ctrl, &prototypes[by_views], &threads, begin, end,
                                 &arguments, placements);
    }

    const Values expected = smear_terms(sequence(size(space), 1), space[1], space);
};

CONFORMANCE_SUITE_UNDER(Blocks, WithSmear, CTRL_POLICY_ASYNC);

TEST_P(Blocks, TogetherTheyGiveTheWholeLaunch) {
    for (const bool by_views : {false, true}) {
        const Tile from = make(hitNewShapeSize(23, 41), 1), to = make(hitNewShapeSize(23, 41));
        const std::array<std::int64_t, 5> rows{0, 1, 1, 12, 23}, columns{0, 5, 6, 40, 41};
        for (const int i : {2, 0, 3, 1})
            for (const int j : {1, 3, 0, 2})
                EXPECT_OK(launch(CTRL_HERE, by_views, {rows[i], columns[j], 0},
                                 {rows[i + 1], columns[j + 1], 1}, from, to, nullptr));
        EXPECT_EQ(values(to), expected) << by_views;
    }
}

TEST_P(Blocks, TilesMayHoldOnlyTheirPart) {
    const Tile whole = make(hitNewShapeSize(23, 41), 1);
    const CtrlPlacement part{{8, 19}, {23, 41, 1, 1}};
    const std::array placements{part, part};
    for (const bool by_views : {false, true}) {
        const Tile from = make(hitNewShapeSize(7, 5)), to = make(hitNewShapeSize(7, 5));
        Ctrl_HostCopy(ctrl, from, Ctrl_Select(uint32_t, whole, hitShape((8, 14), (19, 23))));
        EXPECT_OK(
            launch(CTRL_HERE, by_views, {10, 20, 0}, {13, 23, 1}, from, to, placements.data()));
        for_each_index({7, 5, 1, 1}, [&](const Index &i) {
            const bool inside = i[0] >= 2 && i[0] < 5 && i[1] >= 1 && i[1] < 4;
            EXPECT_EQ(value(to, i), inside ? expected[(8 + i[0]) * 41 + 19 + i[1]] : 0) << by_views;
        });
        const CtrlSite site = CTRL_HERE;
        const CtrlStatus status =
            launch(site, by_views, {9, 20, 0}, {13, 23, 1}, from, to, placements.data());
        EXPECT_TRUE(reports(outcome(site, status), CTRL_ERROR_INVALID,
                            {"'from' holds 8 to 14", "touch 7 to 14"}));
    }
}

TEST_P(Blocks, OneWaitsOnlyForWhatItTouches) {
    const Tile from = make(hitNewShapeSize(23, 41), 1), to = make(hitNewShapeSize(23, 41));
    hold(Ctrl_Select(uint32_t, from, hitShape((0, 0), (0, 40))));
    EXPECT_OK(launch(CTRL_HERE, false, {3, 0, 0}, {23, 41, 1}, from, to, nullptr));
    EXPECT_EQ(values(Ctrl_Select(uint32_t, to, hitShape((3, 22), (0, 40)))),
              Values(expected.begin() + 3 * 41, expected.end()));
}

} // namespace
} // namespace ctrl::test
