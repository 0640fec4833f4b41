// The checks behind --verify must refuse wrong results, or their passing says nothing.
#include <apps/hotspot/reference.hpp>
#include <apps/hotspot/schedules.hpp>
#include <apps/matpow/input.hpp>
#include <apps/matpow/products.hpp>
#include <apps/matpow/reference.hpp>
#include <apps/sobel/memory_video.hpp>
#include <apps/sobel/reference.hpp>

#include <gtest/gtest.h>

#include <algorithm>

namespace bench {
namespace {

std::vector<float> copy_of(HitTile_float tile) {
    const float *data = &hitGet(tile, 0);
    return {data, data + hit_tileDimCard(tile, 0) * hit_tileDimCard(tile, 1)};
}

TEST(HotspotCheck, RefusesAMissedStepAWrongCellAndNaN) {
    const OpenControllers ctrl("cpu", CTRL_POLICY_ASYNC);
    const HotspotInput input = seeded_hotspot(200, 300);
    const HotspotReference reference(input, 10);
    Hotspot hotspot{ctrl, input.rows, input.cols};
    std::ranges::copy(input.temp, hit_tileData(hotspot.temp));
    std::ranges::copy(input.power, hit_tileData(hotspot.power));

    run_in_steps(hotspot, 9);
    EXPECT_THROW(reference.check(copy_of(hotspot.temp)), std::runtime_error);
    hotspot.run(1);
    std::vector<float> result = copy_of(hotspot.temp);
    EXPECT_LT(reference.check(result), 2e-4);
    EXPECT_EQ(copy_of(hotspot.snapshot), result);
    result.back() += 1e-3f;
    EXPECT_THROW(reference.check(result), std::runtime_error);
    result.back() = NAN;
    EXPECT_THROW(reference.check(result), std::runtime_error);
}

class MatPowCheck : public testing::Test {
  protected:
    static constexpr int64_t size = 50;

    void SetUp() override {
        const OpenControllers ctrl("cpu", CTRL_POLICY_SYNC);
        MatPow matpow{ctrl, size, 4};
        std::ranges::copy(dct_matrix(size), hit_tileData(matpow.a));
        norms_ = run_with(matpow, Product::best,
                          [&](HitTile_float c) { powers_.push_back(copy_of(c)); });
        m_ = copy_of(matpow.m);
    }

    double check() const {
        MatPowReference reference(size);
        for (const std::vector<float> &power : powers_)
            reference.see(power.data());
        return reference.check(norms_, m_.data());
    }

    std::vector<std::vector<float>> powers_;
    std::vector<double> norms_;
    std::vector<float> m_;
};

TEST_F(MatPowCheck, AcceptsTheRightResult) {
    EXPECT_LT(check(), 3e-6);
}

TEST_F(MatPowCheck, RefusesAStalePower) {
    powers_[2] = powers_[0];
    EXPECT_THROW(check(), std::runtime_error);
}

TEST_F(MatPowCheck, RefusesThePrecisionOfTf32) {
    for (float &value : powers_[1])
        value = std::ldexp(std::round(std::scalbn(value, 10 - std::ilogb(value))),
                           std::ilogb(value) - 10);
    EXPECT_THROW(check(), std::runtime_error);
}

TEST_F(MatPowCheck, RefusesAWrongNorm) {
    norms_[1] *= 1.002;
    EXPECT_THROW(check(), std::runtime_error);
}

TEST_F(MatPowCheck, RefusesAWrongElementOfM) {
    m_.back() += 1e-3f;
    EXPECT_THROW(check(), std::runtime_error);
}

TEST(SobelCheck, AcceptsAClipFilteredInMemoryAndRefusesOneWrongPixel) {
    const OpenControllers ctrl("cpu", CTRL_POLICY_ASYNC);
    const FrameLayout layout = yuv420_layout(101, 57);
    constexpr int64_t frames = 5;
    std::vector<uint8_t> in = seeded_clip(layout, frames);
    std::vector<uint8_t> out(in.size(), 1);
    const MemoryVideo source(ctrl.host, in), sink(ctrl.host, out);
    EXPECT_EQ(Sobel(ctrl.device, layout, 1).run(source.source(frames), sink.sink()), frames);
    ctrl.sync();

    size_t first = 0;
    for (int64_t frame = 0; frame < frames; frame++)
        for (const PlaneSize &plane : layout) {
            EXPECT_EQ(sobel_mismatch(plane, &in[first], &out[first], no_threshold), "");
            first += plane.bytes();
        }
    out[2 * 101 + 3] ^= 1;
    EXPECT_TRUE(sobel_mismatch(layout[0], in.data(), out.data(), no_threshold)
                    .starts_with("row 2, column 3"));
}

} // namespace
} // namespace bench
