#include "conformance/fixture.hpp"
#include "conformance/language_kernels.h"

#include <cmath>

namespace ctrl::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

CONFORMANCE_SUITE(Language);

template <class AnyTile>
auto elements(const AnyTile &tile) {
    const auto *data = hit_tileData(tile);
    return std::vector(data, data + hit_tileDimCard(tile, 0));
}

TEST_P(Language, IntegersMeanWhatTheyDoInC) {
    const auto out = own(hitNewTile(int64_t, hitNewShapeSize(14)));
    Ctrl_Launch(ctrl, use_integers, Ctrl_Threads(1), 3, out);
    EXPECT_EQ(elements(out),
              (std::vector<std::int64_t>{-2, 81, 30, 2, 14, 44, -5536, std::int64_t{3} << 40,
                                         INT32_MAX - 3, -21, 15'000'000'000, 16 + 34 + 92, 14, 0}));
}

TEST_P(Language, MathFunctionsMeanWhatTheyDoInC) {
    const auto out = own(hitNewTile(double, hitNewShapeSize(9)));
    Ctrl_Launch(ctrl, use_reals, Ctrl_Threads(1), 3, out);
    EXPECT_THAT(elements(out),
                ElementsAre(3, DoubleNear(6, 1e-5), DoubleNear(8, 1e-13), 8,
                            DoubleNear(std::exp(3.0), 1e-13), DoubleNear(std::sin(3.0), 1e-6), 1,
                            1.0 / 3, DoubleNear(std::sqrt(3.0), 1e-6)));
}

TEST_P(Language, StructsAndHelpersAreDeclaredOnce) {
    const auto particles = own(hitNewTile(Particle, hitNewShapeSize(101)));
    for (std::int16_t i = 0; i < 101; i++)
        hit(particles, i) = {UNMOVED, 2.0, {static_cast<float>(i), 1}, {i, 9, 9}};
    const auto odd = Ctrl_Select(Particle, particles, hitShape((1, 100, 2)));
    Point by{4, -8};
    Ctrl_Launch(ctrl, push, Ctrl_Threads(50), by, odd);
    by = {};
    for (int i = 0; i < 101; i++) {
        const Particle got = hitGet(particles, i);
        const std::array<double, 5> seen{static_cast<double>(got.tag), got.mass, got.place.x,
                                         got.place.y, static_cast<double>(got.history[2])};
        ASSERT_THAT(seen, i % 2 ? ElementsAre(int{MOVED}, 2, i + 2, -3, i - 1)
                                : ElementsAre(int{UNMOVED}, 2, i + 0, 1, 9));
    }
}

TEST_P(Language, TwoDozenParametersOfMixedSizesArrive) {
    const auto bytes = own(hitNewTile(uint8_t, hitNewShapeSize(4)));
    const auto shorts = own(hitNewTile(int16_t, hitNewShapeSize(1)));
    const auto floats = own(hitNewTile(float, hitNewShapeSize(1)));
    const auto out = own(hitNewTile(double, hitNewShapeSize(23)));
    hit(bytes, 0) = 13;
    hit(shorts, 0) = -15;
    hit(floats, 0) = 17.5F;
    hit(bytes, 3) = 219;
    Ctrl_Launch(ctrl, take_many, Ctrl_Threads(1), 'a', 2.5, true, -4'000'000'000'000, 250, 6.25F,
                -7, 8'000'000'000, -9, 4'000'000'010U, -11, 60'012, bytes, 2 * 7, shorts, 16,
                floats, 18, Ctrl_Select(uint8_t, bytes, hitShape((3, 3))), 20, 21, 22, 23, out);
    EXPECT_EQ(elements(out), (std::vector<double>{'a',  2.5,      1,   -4e12,  250, 6.25, -7,  8e9,
                                                  -9,   4e9 + 10, -11, 60'012, 13,  14,   -15, 16,
                                                  17.5, 18,       219, 20,     21,  22,   23}));
}

} // namespace
} // namespace ctrl::test
