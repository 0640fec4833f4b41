// Hotspot with the grid resident on a GPU, and several steps for each pass over memory.
#include <compare/hotspot_case.hpp>
#include <compare/peer.hpp>

namespace bench {

void run_G4(const Bench &bench) {
    require_device("cuda");
    const OpenControllers ctrl("cuda:0", CTRL_POLICY_ASYNC);
    HotspotCase hotspot(ctrl, bench.quick ? 301 : 4096, bench.quick ? 27 : 100, false);
    hotspot.use_passes();
    bench.measure(hotspot.against(
        {{"a plain CUDA kernel a step", 5,
          baseline("cuda", "hotspot-resident", hotspot.sizes(), hotspot.input())}}));
}

} // namespace bench
