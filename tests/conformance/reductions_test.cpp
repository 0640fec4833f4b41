#include "conformance/fixture.hpp"
#include "conformance/reduction_kernels.h"

#include <limits>

#define SCALAR(T) own(hitNewTile(T, hitNewShapeSize(1)))

namespace ctrl::test {
namespace {

class ReductionFixture : public Conformance {
  protected:
    using Reals = std::array<double, 6>;
    using Integers = std::array<std::int64_t, 6>;

    Reals summarise_reals(const HitTile_float &in) {
        const std::array narrow{SCALAR(float), SCALAR(float), SCALAR(float)};
        const std::array wide{SCALAR(double), SCALAR(double), SCALAR(double)};
        Ctrl_Launch(ctrl, summarise_reals, Ctrl_Threads(hit_tileDimCard(in, 0)), in, narrow[0],
                    narrow[1], narrow[2], wide[0], wide[1], wide[2]);
        return {hit(narrow[0], 0), hit(narrow[1], 0), hit(narrow[2], 0),
                hit(wide[0], 0),   hit(wide[1], 0),   hit(wide[2], 0)};
    }

    Integers summarise_integers(int rows, int columns) {
        const auto sum = SCALAR(int64_t);
        const auto least = SCALAR(int64_t);
        const auto greatest = SCALAR(int);
        const auto least_unsigned = SCALAR(uint32_t);
        const auto byte_sum = SCALAR(uint8_t);
        const auto greatest_short = SCALAR(int16_t);
        Ctrl_Launch(ctrl, summarise_integers, Ctrl_Threads(rows, columns), sum, least, greatest,
                    least_unsigned, byte_sum, greatest_short);
        return {hit(sum, 0),      hit(least, 0),         hit(greatest, 0), hit(least_unsigned, 0),
                hit(byte_sum, 0), hit(greatest_short, 0)};
    }
};

CONFORMANCE_SUITE_UNDER(Reductions, ReductionFixture, CTRL_POLICY_SYNC, CTRL_POLICY_ASYNC);

TEST_P(Reductions, CoverSpacesOfEveryRankAndReplaceTheOldValue) {
    const Tile sum = make(hitNewShapeSize(1), 1234);
    for (const HitShape &shape :
         {hitNewShapeSize(1), hitNewShapeSize(70'001), hitNewShapeSize(301, 257),
          hitNewShapeSize(5000, 1), hitNewShapeSize(11, 65, 33), hitNewShapeSize(3, 4, 5, 6)}) {
        const Tile in = make(shape);
        const std::uint64_t count = size(extents(in));
        count_up(ctrl, in, 1);
        add_up(ctrl, in, sum);
        EXPECT_EQ(hit(sum, 0), static_cast<std::uint32_t>(count * (count + 1) / 2)) << count;
    }
}

TEST_P(Reductions, WriteOneElementOfALargerTile) {
    const Tile results = make(hitNewShapeSize(3), 7);
    add_up(ctrl, make(hitNewShapeSize(4), 1), Ctrl_Select(uint32_t, results, hitShape((1, 1))));
    blend(ctrl, results, results);
    EXPECT_EQ(values(results), (Values{28, 40, 36}));
}

TEST_P(Reductions, OfIntegersOfEveryWidthAreExact) {
    constexpr std::int64_t last = 101 * 203 / 3; // 3 * last is the last thread that contributes
    EXPECT_EQ(summarise_integers(101, 203),
              (Integers{3 * last * (last + 1) << 20, (std::int64_t{1} << 40) - 3 * last, -5,
                        4'000'000'000, 2 * (last + 1) % 256, -7}));
}

TEST_P(Reductions, OfAnEmptySpaceAreTheIdentity) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    EXPECT_EQ(summarise_reals(own(hitNewTile(float, hitNewShapeSize(0)))),
              (Reals{0, infinity, -infinity, 0, infinity, -infinity}));
    EXPECT_EQ(summarise_integers(4, 0),
              (Integers{0, INT64_MAX, INT32_MIN, UINT32_MAX, 0, INT16_MIN}));
    const Tile sum = make(hitNewShapeSize(1), 1234);
    add_up(ctrl, make(hitNewShapeSize(0, 3)), sum);
    EXPECT_EQ(hit(sum, 0), 0U);
}

// One running float sum of these is off by several parts in a thousand.
TEST_P(Reductions, OfRealsAreAccurateAndRepeatExactly) {
    constexpr int count = 1'000'003;
    const auto in = own(hitNewTile(float, hitNewShapeSize(count)));
    float *const data = hit_tileData(in);
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += data[i] = i == 777'777 ? -3.0F : i % 7 ? -0.1F : -0.11F;

    const Reals first = summarise_reals(in);
    EXPECT_THAT(first, testing::ElementsAre(testing::DoubleNear(sum, -sum * 1e-5), -3, -0.1F,
                                            testing::DoubleNear(sum, -sum * 1e-10), -3, -0.1F));
    for (int repeat = 0; repeat < 4; repeat++)
        EXPECT_EQ(summarise_reals(in), first);
}

TEST_P(Reductions, NeedATileOfOneElement) {
    const Tile in = make(hitNewShapeSize(4), 1);
    const Tile two = make(hitNewShapeSize(2));
    EXPECT_ERROR(Ctrl_Launch(ctrl, add_up, Ctrl_Threads(4), 1, 1, in, two), CTRL_ERROR_INVALID,
                 "add_up", "one element|one-element");
}

} // namespace
} // namespace ctrl::test
