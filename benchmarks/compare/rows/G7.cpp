// Himeno on a GPU, against the time in which its memory could move the 56 bytes of each point.
#include <compare/conditions.hpp>
#include <compare/himeno_case.hpp>

#include <apps/common/devices.hpp>

namespace bench {

void run_G7(const Bench &bench) {
    const OpenControllers ctrl(chosen_or_cuda(bench), CTRL_POLICY_ASYNC);
    HimenoCase himeno(ctrl.device, bench.quick ? "9x21x75" : "L", bench.quick ? 3 : 10);
    const double bytes = himeno.work().bytes;
    bench.measure(himeno.against({bound("the memory's bandwidth", 0.85, [&] {
        return bytes / memory_bandwidth(ctrl.device, bytes);
    })}));
}

} // namespace bench
