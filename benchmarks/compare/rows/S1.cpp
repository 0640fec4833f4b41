// Spike detection on the CPU, against one fused loop on the same cores.
#include <compare/peer.hpp>
#include <compare/spike_case.hpp>

#include <fmt/core.h>

namespace bench {

void run_S1(const Bench &bench) {
    const OpenControllers ctrl("cpu", CTRL_POLICY_ASYNC);
    const int64_t tuples = bench.quick ? 1 << 18 : 1 << 24;
    for (const int64_t keys : {64, bench.quick ? 3000 : 100'000}) {
        SpikeCase spike(ctrl, keys, tuples);
        bench.measure(
            spike.against(fmt::format("Spike detection, {} keys", keys),
                          {"a fused loop", 0.8,
                           baseline("spike", "spike", {keys}, spike.input(),
                                    {"OMP_PROC_BIND=spread", "OMP_WAIT_POLICY=active"})}));
    }
}

} // namespace bench
