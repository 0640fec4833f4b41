// The checks behind --verify must refuse wrong results, or their passing says nothing.
#include <apps/gemm/gemm.hpp>
#include <apps/himeno/himeno.hpp>
#include <apps/hotspot/reference.hpp>
#include <apps/hotspot/schedules.hpp>
#include <apps/matpow/input.hpp>
#include <apps/matpow/products.hpp>
#include <apps/matpow/reference.hpp>
#include <apps/small/small_kernel.hpp>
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
    std::ranges::copy(input.temp, hotspot.temp.data());
    std::ranges::copy(input.power, hotspot.power.data());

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
        std::ranges::copy(dct_matrix(size), matpow.a.data());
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

TEST(HimenoCheck, RefusesAMissedStepAWrongGosaAndAnyArrayChangedAtOnePoint) {
    const OpenControllers ctrl("cpu", CTRL_POLICY_SYNC);
    const HimenoProblem problem{6, 7, 9, true};
    const Himeno input(ctrl.device, problem);
    const HimenoReference reference(problem, &hitGet(input.p, 0), &hitGet(input.coefficients, 0),
                                    2);
    const auto check = [&](int steps, int changed_array, double gosa_factor) {
        Himeno himeno(ctrl.device, problem);
        if (changed_array >= 0)
            hit(himeno.coefficients, 2, changed_array, 3, 4) += 0.01f;
        while (steps-- > 0)
            himeno.step();
        return reference.check(&hitGet(himeno.p, 0), gosa_factor * hitGet(himeno.gosa, 0));
    };
    EXPECT_LT(check(2, -1, 1), 3e-7);
    EXPECT_THROW(check(1, -1, 1), std::runtime_error);
    EXPECT_THROW(check(2, -1, 1.001), std::runtime_error);
    for (int array = 0; array < HIMENO_ARRAYS; array++)
        EXPECT_THROW(check(2, array, 1), std::runtime_error) << array;
}

// At this size the reference multiplies out only every third row.
TEST(GemmCheck, RefusesAMissedStepAndAWrongElementInAnyRow) {
    const OpenControllers ctrl("cpu", CTRL_POLICY_SYNC);
    Gemm<float> gemm(ctrl.device, 1630, GemmKernel::best);
    gemm.step();
    EXPECT_THROW(gemm.problem.check(&hitGet(gemm.c, 0), 2), std::runtime_error);
    hit(gemm.c, 4, 1629) += 0.02f;
    try {
        gemm.problem.check(&hitGet(gemm.c, 0), 1);
        ADD_FAILURE() << "the wrong element passed";
    } catch (const std::runtime_error &error) {
        EXPECT_NE(std::string(error.what()).find("row 4 "), std::string::npos) << error.what();
    }
}

TEST(SmallKernelChecks, RefuseOneWrongElement) {
    const OpenControllers ctrl("cpu", CTRL_POLICY_ASYNC);
    for (const SmallKind &kind : {vecmul_kind, fir_kind, pagerank_kind, matmul_kind}) {
        const std::unique_ptr<SmallKernel> kernel = kind.make(37);
        kernel->launch(ctrl.device);
        std::string result(kernel->result());
        EXPECT_LT(kernel->check(result), 1e-6) << kind.name;
        result[result.size() - 2] ^= 1;
        EXPECT_THROW(kernel->check(result), std::runtime_error) << kind.name;
    }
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
