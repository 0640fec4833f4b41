// The C++ header: both kinds of kernel, lambdas as host tasks, and a failure as an exception.
#include <ctrl/ctrl.hpp>

#include <cstdio>
#include <vector>

Ctrl_NewType(float);

CTRL_KERNEL_PROTO(shift, 1, GENERIC, 2, INVAL, float, by, IO, HitTile_float, a);
CTRL_KERNEL(shift, GENERIC, float by, KHitTile_float a, { hit(a, threadId.x, threadId.y) += by; });

int main() try {
    const ctrl::Controller device("auto");
    const ctrl::Tile<float> a({4, 6});
    const ctrl::Tile<double> total(1);
    const auto sum = ctrl::define("sum(IN float a, REDUCE_SUM double total)",
                                  "ctrl_reduce(total, hit(a, threadId.x, threadId.y));");

    std::vector<double> totals;
    a(2, 3) = 100;
    for (int step = 0; step < 3; step++) {
        device.launch(Ctrl_Kernel(shift), {2, 6}, 0.5F, a.view({{0, 2}, {0, 6}}));
        device.launch(sum, {}, a, total);
        device.host_task([&](auto result) { totals.push_back(result(0)); }, ctrl::in(total));
    }
    device.sync();
    std::printf("totals: %g, %g, %g\n", totals[0], totals[1], totals[2]);

    device.host_task([](auto) { throw std::runtime_error("no data today"); }, ctrl::out(a));
    try {
        device.sync();
    } catch (const ctrl::Error &error) {
        std::printf("caught, as intended: %s\n", error.what());
        return totals != std::vector<double>{106, 112, 118};
    }
    return 1;
} catch (const ctrl::Error &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
