// A working set four times the memory that a device may use, against the time in which its link
// could move the data. The data start and end on the host.
#include <apps/common/controllers.hpp>
#include <apps/common/stopwatch.hpp>
#include <apps/common/tile_owner.hpp>
#include <apps/common/tolerance.hpp>
#include <compare/conditions.hpp>
#include <probe/measure.hpp>

CTRL_KERNEL_PROTO(add_scaled, 1, GENERIC, 3, INVAL, float, a, IN, HitTile_float, x, IO,
                  HitTile_float, y);
CTRL_KERNEL_ACCESS(add_scaled, x, CTRL_BLOCK, y, CTRL_BLOCK);
CTRL_KERNEL(add_scaled, GENERIC, float a, KHitTile_float x, KHitTile_float y,
            { hit(y, threadId.x) += a * hit(x, threadId.x); });

namespace bench {
namespace {

// The values are small whole numbers, so every sum is exact.
float start_of(int64_t index) {
    return 1 + index % 1009;
}

// y += x on `pairs` pairs of tiles. Each run adds x once more.
void stream(const Bench &bench, PCtrl device, int64_t limit, int64_t pairs) {
    const int64_t count = 4 * limit / (2 * sizeof(float)) / pairs;
    TileOwner own;
    std::vector<HitTile_float> xs, ys;
    for (int64_t pair = 0; pair < pairs; pair++)
        for (std::vector<HitTile_float> *tiles : {&xs, &ys}) {
            tiles->push_back(own(Ctrl_Alloc(device, float, hitNewShapeSize(count))));
            std::generate_n(hit_tileData(tiles->back()), count,
                            [index = pair * count]() mutable { return start_of(index++); });
        }

    int runs = 0;
    const auto run = [&] {
        for (int64_t pair = 0; pair < pairs; pair++)
            Ctrl_WaitTile(device, xs[pair], ys[pair]);
        runs++;
        const Stopwatch clock;
        for (int64_t pair = 0; pair < pairs; pair++)
            Ctrl_Launch(device, add_scaled, Ctrl_Threads(count), 1, xs[pair], ys[pair]);
        for (const HitTile_float &y : ys)
            Ctrl_ReadTile(device, y);
        return clock.seconds();
    };
    const auto result = [&] {
        std::string all;
        all.reserve(pairs * count * sizeof(float));
        for (const HitTile_float &y : ys)
            all += bytes_of(&hitGet(y, 0), count);
        return all;
    };
    const auto check = [&](std::string_view bytes) {
        const auto *values = values_in<float>(bytes, pairs * count);
        Tolerance exact("element", 0);
        for (int64_t index = 0; index < pairs * count; index++)
            exact.check(index, values[index], start_of(index) * (1 + runs));
    };
    const double half = double(pairs * count) * sizeof(float);
    bench.measure({fmt::format("{:g} MiB through {:g} MiB of {}, in {}", 2 * half / 0x1p20,
                               limit / 0x1p20, Ctrl_Device(device).name,
                               pairs == 1 ? "one launch" : fmt::format("{} tiles", 2 * pairs)),
                   1,
                   "pass",
                   {run, result},
                   {bound("the link's bandwidth", 0.8,
                          [&] {
                              return ctrl::probe::link_bandwidth(device, limit / 2)
                                  .seconds_for(2 * half, half);
                          })},
                   check});
}

} // namespace

void run_M2(const Bench &bench) {
    const std::string name = chosen_or_cuda(bench);
    const int64_t usual_limit = bench.quick ? 1 << 20 : 256 << 20;
    if (bench.handed_over({fmt::format("CTRL_MEMORY_LIMIT={}", usual_limit)}))
        return;
    const OpenControllers ctrl(name, CTRL_POLICY_ASYNC);
    const CtrlDeviceInfo device = Ctrl_Device(ctrl.device);
    if (device.shares_host_memory)
        throw Unavailable(name + " works in the host's memory");
    if (8 * device.memory > Ctrl_Device(ctrl.host).memory)
        throw Unavailable("the host cannot hold four times the memory of " + name +
                          "; lower CTRL_MEMORY_LIMIT");
    stream(bench, ctrl.device, device.memory, 1);
    stream(bench, ctrl.device, device.memory, 32);
}

} // namespace bench
