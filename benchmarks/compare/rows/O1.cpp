// The three applications on each OpenCL device and on the FPGA emulator, under both policies. The
// two sides run the same algorithm in the same work-groups.
#include <apps/common/stopwatch.hpp>
#include <apps/sobel/memory_video.hpp>
#include <compare/hotspot_case.hpp>
#include <compare/matpow_case.hpp>
#include <compare/opencl_peer.hpp>
#include <compare/sobel_clip.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace bench {
namespace {

struct Contest {
    const Bench &bench;
    const OpenclDevice &device;
    CtrlPolicy policy;
    OpenControllers ctrl{device.name, policy};

    // A CPU takes long enough over a tenth of the steps.
    int64_t steps(int64_t on_a_gpu) const {
        const bool slow = device.fpga || Ctrl_Device(ctrl.device).shares_host_memory;
        return bench.quick ? 7 : slow ? on_a_gpu / 10 : on_a_gpu;
    }

    void measure(Case the_case) const {
        the_case.name += fmt::format(", {}, {}", device.name, name_of(policy));
        bench.measure(the_case);
    }

    void hotspot() const {
        HotspotCase ours(ctrl, bench.quick ? 101 : 1024, steps(400), true);
        measure(ours.against({device.peer("hotspot", policy, ours.sizes(), ours.input())}));
    }

    void matpow() const {
        MatPowCase ours(ctrl, bench.quick ? 48 : 640, steps(60));
        measure(ours.against({device.peer("matpow", policy, ours.sizes(), ours.input())}));
    }

    void sobel() const {
        const int64_t width = bench.quick ? 175 : 1920, height = bench.quick ? 143 : 1080;
        const int64_t distinct_frames = 5, frames = steps(200);
        SobelClip clip(yuv420_layout(width, height), distinct_frames);
        std::vector<uint8_t> filtered(clip.pixels.size());
        const MemoryVideo input(ctrl.host, clip.pixels), output(ctrl.host, filtered);
        Sobel ours(ctrl.device, clip.layout, sobel_buffers(policy));
        const auto run = [&] {
            std::ranges::fill(filtered, 0);
            const Stopwatch clock;
            ours.run(input.source(frames), output.sink());
            ctrl.sync();
            return clock.seconds();
        };
        const auto result = [&] { return std::string(bytes_of(filtered.data(), filtered.size())); };
        measure(
            {fmt::format("Sobel {}x{}", width, height),
             frames,
             "frame",
             {run, result},
             {device.peer("sobel", policy, {width, height, frames, no_threshold}, clip.bytes())},
             [&](std::string_view found) { clip.check(found, distinct_frames); }});
    }
};

} // namespace

void run_O1(const Bench &bench) {
    for (const OpenclDevice &device : opencl_devices())
        for (const CtrlPolicy policy : {CTRL_POLICY_SYNC, CTRL_POLICY_ASYNC}) {
            const Contest contest{bench, device, policy};
            contest.hotspot();
            contest.matpow();
            contest.sobel();
        }
}

} // namespace bench
