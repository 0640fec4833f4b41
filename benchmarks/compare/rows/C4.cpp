// Hotspot's one-step kernel on a grid far beyond the caches, which the runtime blocks.
#include <compare/hotspot_case.hpp>
#include <compare/peer.hpp>

namespace bench {

void run_C4(const Bench &bench) {
    const OpenControllers ctrl("cpu", CTRL_POLICY_ASYNC);
    HotspotCase hotspot(ctrl, bench.quick ? 1001 : 8192, bench.quick ? 9 : 32, false);
    bench.measure(hotspot.against(
        {{"OpenMP", 2, openmp_baseline("hotspot", hotspot.sizes(), hotspot.input())}}));
}

} // namespace bench
