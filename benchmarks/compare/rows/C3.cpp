// GENERIC kernels on the CPU against OpenMP, on data that fits the caches and data that does not.
#include <apps/common/stopwatch.hpp>
#include <apps/common/tile_owner.hpp>
#include <apps/sobel/sobel.hpp>
#include <compare/himeno_case.hpp>
#include <compare/hotspot_case.hpp>
#include <compare/peer.hpp>
#include <compare/sobel_clip.hpp>

#include <fmt/core.h>

#include <algorithm>

CTRL_KERNEL_PROTO(scale_add, 1, GENERIC, 3, INVAL, float, a, IN, HitTile_float, x, IO,
                  HitTile_float, y);
CTRL_KERNEL(scale_add, GENERIC, float a, KHitTile_float x, KHitTile_float y,
            { hit(y, threadId.x) += a * hit(x, threadId.x); });

namespace bench {
namespace {

Peer openmp(const std::string &workload, const std::vector<int64_t> &sizes,
            std::string_view input) {
    return {"OpenMP", 0.95, openmp_baseline(workload, sizes, input)};
}

void hotspot(const Bench &bench, Controllers ctrl, int64_t side, int64_t steps) {
    HotspotCase hotspot(ctrl, side, steps, false);
    bench.measure(hotspot.against({openmp("hotspot", hotspot.sizes(), hotspot.input())}));
}

void himeno(const Bench &bench, Controllers ctrl, const std::string &size, int64_t steps) {
    HimenoCase himeno(ctrl.device, size, steps);
    const std::string input = himeno.input();
    bench.measure(himeno.against({openmp("himeno", himeno.sizes(), input)}));
}

// One plane, which stays where it is.
void sobel(const Bench &bench, Controllers ctrl, PlaneSize size, int64_t passes) {
    SobelClip clip({size}, 1);
    Sobel sobel(ctrl.device, clip.layout, 1);
    HitTile_uint8_t out{};
    const auto run = [&] {
        Stopwatch clock;
        const auto source = [&, pass = int64_t{0}](Frame &frame) mutable {
            if (pass == 0) {
                out = frame.planes[0].out;
                std::ranges::copy(clip.pixels, frame.planes[0].in.data());
                std::ranges::copy(clip.pixels, hit_tileData(out));
                clock = {};
            }
            return pass++ < passes;
        };
        sobel.run(source, [](const Frame &) {});
        ctrl.sync();
        return clock.seconds();
    };
    const auto result = [&] { return std::string(bytes_of(&hitGet(out, 0), size.bytes())); };
    bench.measure({fmt::format("Sobel {}x{}", size.cols, size.rows),
                   passes,
                   "pass",
                   {run, result},
                   {openmp("sobel", {size.rows, size.cols, passes, no_threshold}, clip.bytes())},
                   [&](std::string_view found) { clip.check(found, 1); }});
}

// The values are small whole numbers, so every sum is exact.
void saxpy(const Bench &bench, Controllers ctrl, int64_t count, int64_t passes) {
    constexpr int64_t factor = 3;
    std::vector<float> input(count);
    for (int64_t i = 0; i < count; i++)
        input[i] = 1 + i % 101;
    TileOwner own;
    const HitTile_float x = own(Ctrl_Alloc(ctrl.device, float, hitNewShapeSize(count)));
    const HitTile_float y = own(Ctrl_Alloc(ctrl.device, float, hitNewShapeSize(count)));
    const auto run = [&] {
        std::ranges::copy(input, hit_tileData(x));
        std::ranges::copy(input, hit_tileData(y));
        const Stopwatch clock;
        for (int64_t pass = 0; pass < passes; pass++)
            Ctrl_Launch(ctrl.device, scale_add, Ctrl_Threads(count), factor, x, y);
        ctrl.sync();
        return clock.seconds();
    };
    const auto result = [&] { return std::string(bytes_of(&hitGet(y, 0), count)); };
    const auto check = [&](std::string_view found) {
        const float *values = values_in<float>(found, count);
        for (int64_t i = 0; i < count; i++)
            if (values[i] != input[i] * double(1 + factor * passes))
                throw std::runtime_error(
                    fmt::format("verification failed: element {} is wrong", i));
    };
    bench.measure({fmt::format("saxpy, {} elements", count),
                   passes,
                   "pass",
                   {run, result},
                   {openmp("saxpy", {count, passes, factor}, bytes_of(input.data(), count))},
                   check});
}

} // namespace

void run_C3(const Bench &bench) {
    const OpenControllers ctrl("cpu", CTRL_POLICY_ASYNC);
    if (bench.quick) {
        hotspot(bench, ctrl, 101, 5);
        sobel(bench, ctrl, {75, 203}, 2);
        himeno(bench, ctrl, "9x21x75", 3);
        saxpy(bench, ctrl, 10'001, 3);
        return;
    }
    hotspot(bench, ctrl, 512, 2000);
    hotspot(bench, ctrl, 4096, 30);
    sobel(bench, ctrl, {480, 640}, 2000);
    sobel(bench, ctrl, {2160, 3840}, 100);
    himeno(bench, ctrl, "33x33x129", 500);
    himeno(bench, ctrl, "S", 100);
    himeno(bench, ctrl, "M", 20);
    saxpy(bench, ctrl, 1 << 18, 5000);
    saxpy(bench, ctrl, 1 << 25, 20);
}

} // namespace bench
