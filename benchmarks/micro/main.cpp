// ctrl-micro: what the runtime's basic operations cost.
#include <compare/submit_load.hpp>

#include <benchmark/benchmark.h>

#include <cstdio>
#include <string_view>

CTRL_HOST_TASK_PROTO(count_up, 1, IO, HitTile_float, tile);
CTRL_HOST_TASK(count_up, HitTile_float tile) {
    hit(tile, 0) += 1;
}

namespace bench {
namespace {

using benchmark::State;

constexpr int batch = SubmitLoad::batch;

// The controllers and tiles of one benchmark.
struct Setup {
    explicit Setup(const std::string &device, CtrlPolicy policy = CTRL_POLICY_ASYNC)
        : ctrl(device, policy) {}

    HitTile_float tile(int64_t size = 1) { return own(hitNewTile(float, hitNewShapeSize(size))); }

    // Times batches of `issue(i)` to their end, after one that compiles and allocates.
    template <class Issue>
    void time_batches(State &state, Issue issue) const {
        const auto run = [&] {
            for (int i = 0; i < batch; i++)
                issue(i);
            Ctrl_GlobalSync(ctrl.device);
        };
        run();
        while (state.KeepRunningBatch(batch))
            run();
    }

    OpenControllers ctrl;
    TileOwner own;
};

void submit(State &state, const std::string &device, Crowd crowd) {
    const Setup setup(device);
    SubmitLoad load(setup.ctrl, crowd, state.range(0));
    load.run();
    while (state.KeepRunningBatch(batch))
        state.SetIterationTime(load.run());
}

void chain(State &state, const std::string &device, CtrlPolicy policy) {
    Setup setup(device, policy);
    const HitTile_float term = setup.tile(), sum = setup.tile();
    setup.time_batches(state, [&](int) { launch_add(setup.ctrl.device, term, sum); });
}

void independent(State &state, const std::string &device) {
    Setup setup(device);
    const HitTile_float term = setup.tile();
    std::vector<HitTile_float> sums(batch);
    for (HitTile_float &sum : sums)
        sum = setup.tile();
    setup.time_batches(state, [&](int i) { launch_add(setup.ctrl.device, term, sums[i]); });
}

void host_tasks(State &state, const std::string &device) {
    Setup setup(device);
    const HitTile_float count = setup.tile();
    setup.time_batches(state, [&](int) { Ctrl_HostTask(setup.ctrl.device, count_up, count); });
}

void launch_and_read(State &state, const std::string &device) {
    Setup setup(device);
    const HitTile_float term = setup.tile(), sum = setup.tile();
    setup.time_batches(state, [&](int) {
        launch_add(setup.ctrl.device, term, sum);
        benchmark::DoNotOptimize(hitGet(sum, 0));
    });
}

// With `view`, the host holds that half of the tile, and the device the other.
void host_access(State &state, const std::string &device, bool view) {
    Setup setup(device);
    const HitTile_float whole = setup.tile(int64_t{2} * batch);
    launch_add(setup.ctrl.device, setup.tile(), whole);
    const HitTile_float tile =
        view ? Ctrl_Select(float, whole, hitShape((batch, 2 * batch - 1))) : whole;
    hit(tile, 0) = 0;
    while (state.KeepRunningBatch(batch))
        for (int i = 0; i < batch; i++)
            hit(tile, i) += 1;
}

// An image is made on first use, so only a tile that is `used` takes memory.
void alloc_and_free(State &state, const std::string &device, bool used) {
    Setup setup(device);
    const HitTile_float term = setup.tile();
    setup.time_batches(state, [&](int) {
        const HitTile_float tile =
            Ctrl_Alloc(setup.ctrl.device, float, hitNewShapeSize(state.range(0)));
        if (used)
            launch_add(setup.ctrl.device, term, tile);
        Ctrl_Free(setup.ctrl.device, tile);
    });
}

void register_all(const std::string &device) {
    const auto add = [&](const char *name, auto function, auto... arguments) {
        // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps it
        return benchmark::RegisterBenchmark(name, function, device, arguments...);
    };
    // Most of a batch's time is off the clock, so a time limit would make these run long.
    const auto add_submit = [&](const char *name, Crowd crowd, int64_t most) {
        add(name, submit, crowd)
            ->RangeMultiplier(16)
            ->Range(16, most)
            ->UseManualTime()
            ->Iterations(int64_t{64} * batch);
    };
    add_submit("submit/tiles", Crowd::tiles, 65'536);
    add_submit("submit/views", Crowd::views, 65'536);
    add_submit("submit/pending_readers", Crowd::pending_readers, SubmitLoad::most_readers);
    add("chain", chain, CTRL_POLICY_ASYNC)->UseRealTime();
    add("independent", independent)->UseRealTime();
    add("host_tasks", host_tasks)->UseRealTime();
    add("round_trip/sync_policy", chain, CTRL_POLICY_SYNC)->UseRealTime();
    add("round_trip/launch_and_read", launch_and_read)->UseRealTime();
    add("hit/tile", host_access, false);
    add("hit/view", host_access, true);
    add("alloc_and_free/unused", alloc_and_free, false)->Arg(16)->Arg(65'536)->UseRealTime();
    add("alloc_and_free/used", alloc_and_free, true)->Arg(16)->Arg(65'536)->UseRealTime();
}

void print_help() {
    std::puts("ctrl-micro [--device D] [options]   D is as for Ctrl_Open; the default is cpu\n");
    benchmark::PrintDefaultHelp();
}

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    benchmark::Initialize(&argc, argv, bench::print_help);
    constexpr std::string_view joined = "--device=";
    std::string device = "cpu";
    if (argc == 3 && argv[1] == std::string_view("--device"))
        device = argv[2];
    else if (argc == 2 && std::string_view(argv[1]).starts_with(joined))
        device = argv[1] + joined.size();
    else if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return 1;
    benchmark::AddCustomContext("device", device);
    bench::register_all(device);
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
}
