// Spike detection on a GPU, against the best rates that FSP has published for an Arria 10.
#include <compare/conditions.hpp>
#include <compare/spike_case.hpp>

#include <apps/common/stopwatch.hpp>

#include <fmt/core.h>

#include <cmath>

namespace bench {
namespace {

// Both rates are in millions of tuples a second.
Peer published(double rate, double wanted, int64_t tuples) {
    return bound(fmt::format("FSP's {} M a second", rate), std::ceil(wanted / rate),
                 [=] { return tuples / (rate * 1e6); });
}

void on_the_device(const Bench &bench, Controllers ctrl, int64_t keys, int64_t tuples) {
    SpikeDigest digest;
    const auto run = [&] {
        SpikeStream stream(ctrl.device, {.keys = keys, .generated = tuples});
        const Stopwatch clock;
        stream.finish();
        const double seconds = clock.seconds();
        digest = stream.digest();
        return seconds;
    };
    SpikeReference reference;
    seeded_readings(ctrl.host, keys, tuples, [&](Readings part) { reference.see(part); });
    bench.measure(
        {fmt::format("Spike detection on the device, {} keys", keys),
         tuples,
         "tuple",
         {run, [&] { return std::string(bytes_of(&digest, 1)); }},
         {published(500, 5000, tuples)},
         [&](std::string_view found) { reference.check(*values_in<SpikeDigest>(found, 1)); }});
}

} // namespace

void run_S2(const Bench &bench) {
    const OpenControllers ctrl(chosen_or_cuda(bench), CTRL_POLICY_ASYNC);
    const int64_t tuples = bench.quick ? 1 << 18 : 1 << 26;
    for (const int64_t keys : {64, bench.quick ? 3000 : 100'000}) {
        SpikeCase spike(ctrl, keys, tuples);
        bench.measure(spike.against(fmt::format("Spike detection from the host, {} keys", keys),
                                    published(17, 2000, tuples)));
        on_the_device(bench, ctrl, keys, 2 * tuples);
    }
}

} // namespace bench
