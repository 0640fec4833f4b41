// The three applications on each OpenCL device and on the FPGA emulator, under both policies. The
// two sides run the same algorithm in the same work-groups.
#include <compare/hotspot_case.hpp>
#include <compare/matpow_case.hpp>
#include <compare/opencl_peer.hpp>
#include <compare/sobel_case.hpp>

#include <fmt/core.h>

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
        SobelCase ours(ctrl, {height, width}, distinct_frames, frames, sobel_buffers(policy));
        measure(ours.against(
            {device.peer("sobel", policy, {width, height, frames, no_threshold}, ours.input())}));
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
