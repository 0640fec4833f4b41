// The processor time that the whole process takes while a controller that has just worked is idle.
#include <apps/common/stopwatch.hpp>
#include <compare/conditions.hpp>
#include <compare/submit_load.hpp>

#include <ctime>
#include <thread>

namespace bench {

void run_Idle(const Bench &bench) {
    const std::chrono::milliseconds period(bench.quick ? 20 : 1000);
    // OpenBLAS, which ctrl-bench links, spins for a while after it loads or works.
    std::this_thread::sleep_for(period);
    Table table{"An idle controller", {{"% of a core", 3}}};
    for (const std::string &device : cpu_and_cuda()) {
        const OpenControllers ctrl(device, CTRL_POLICY_ASYNC);
        SubmitLoad(ctrl, Crowd::tiles, 16).run();
        const Stopwatch clock;
        const std::clock_t before = std::clock();
        std::this_thread::sleep_for(period);
        const double percent = 100.0 * (std::clock() - before) / CLOCKS_PER_SEC / clock.seconds();
        table.lines.push_back({device, {percent}, verdict("under 1%", percent < 1)});
    }
    bench.report(table);
}

} // namespace bench
