// Resident memory while one controller takes 10^8 requests, with no wait between them.
#include <compare/conditions.hpp>
#include <compare/submit_load.hpp>

#include <fmt/core.h>

#include <unistd.h>

#include <fstream>

namespace bench {
namespace {

double resident_mib() {
    double pages = 0, resident = 0;
    if (!(std::ifstream("/proc/self/statm") >> pages >> resident))
        throw std::runtime_error("cannot read /proc/self/statm");
    return resident * sysconf(_SC_PAGESIZE) / (1 << 20);
}

} // namespace

void run_Memory(const Bench &bench) {
    constexpr int64_t samples = 10, views = 61;
    const int64_t between = bench.quick ? 1000 : 10'000'000 / bench.shorten;
    for (const std::string &device : cpu_and_cuda()) {
        const OpenControllers ctrl(device, CTRL_POLICY_ASYNC);
        // The queue is filled once, so that its bounded growth is not taken for a leak.
        SubmitLoad(ctrl, Crowd::pending_readers, SubmitLoad::most_readers).run();
        TileOwner own;
        const HitTile_float term = own(hitNewTile(float, hitNewShapeSize(1)));
        const HitTile_float sums = own(hitNewTile(float, hitNewShapeSize(views)));
        Table table{"Memory over many launches on " + device, {{"resident MiB", 2}}};
        for (int64_t i = 1; i <= samples * between; i++) {
            const int64_t at = i % views;
            launch_add(ctrl.device, term, Ctrl_Select(float, sums, hitShape((at, at))));
            if (i % between == 0)
                table.lines.push_back({fmt::format("after {}", i), {resident_mib()}});
        }
        const double growth = table.lines.back().figures[0] - table.lines.front().figures[0];
        table.lines.push_back({"growth", {growth}, verdict("under 4 MiB", growth < 4)});
        ctrl.sync();
        bench.report(table);
    }
}

} // namespace bench
