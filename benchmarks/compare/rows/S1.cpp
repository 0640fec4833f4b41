// Spike detection on the CPU, against one fused loop on the same cores.
#include <compare/peer.hpp>
#include <compare/spike_case.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace bench {

void run_S1(const Bench &bench) {
    const OpenControllers ctrl("cpu", CTRL_POLICY_ASYNC);
    const int64_t cores = std::clamp(Ctrl_Device(ctrl.host).units, 4, 16);
    for (const int64_t keys : {64, bench.quick ? 3000 : 100'000}) {
        // With few keys and many cores, a short stream would time little more than their waking.
        SpikeCase spike(ctrl, keys, bench.quick ? 1 << 18 : keys == 64 ? cores << 22 : 1 << 24);
        bench.measure(
            spike.against(fmt::format("Spike detection, {} keys", keys),
                          {"a fused loop", 0.8,
                           baseline("spike", "spike", {keys}, spike.input(),
                                    {"OMP_PROC_BIND=spread", "OMP_WAIT_POLICY=active"})}));
    }
}

} // namespace bench
