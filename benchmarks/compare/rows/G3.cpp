// Hotspot on a GPU with a snapshot on the host after every step.
#include <compare/hotspot_case.hpp>
#include <compare/peer.hpp>

namespace bench {
namespace {

// `lead` is the target against the peers that copy on one thread.
void snapshots(const Bench &bench, Controllers ctrl, int64_t side, int64_t steps, double lead) {
    HotspotCase hotspot(ctrl, side, steps, true);
    const auto program = [&](const char *name, const char *workload) {
        return baseline(name, workload, hotspot.sizes(), hotspot.input());
    };
    bench.measure(
        hotspot.against({{"stream CUDA", lead, program("cuda", "hotspot")},
                         {"CUDASTF", lead, program("cudastf", "hotspot")},
                         {"best hand-written CUDA", 0.97, program("cuda", "hotspot-threaded")}}));
}

} // namespace

void run_G3(const Bench &bench) {
    require_device("cuda");
    const OpenControllers ctrl("cuda:0", CTRL_POLICY_ASYNC);
    if (bench.quick)
        return snapshots(bench, ctrl, 101, 11, 2);
    snapshots(bench, ctrl, 1024, 400, 2);
    snapshots(bench, ctrl, 4096, 40, 4);
}

} // namespace bench
