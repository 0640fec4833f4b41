// ctrl-bench hotspot
#include "grid_file.hpp"
#include "hotspot.hpp"
#include "reference.hpp"
#include "schedules.hpp"

#include <application.hpp>
#include <apps/common/progress.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <optional>

using SnapshotHashes = std::vector<size_t>;

CTRL_HOST_TASK_PROTO(hash_snapshot, 2, IN, HitTile_float, grid, INVAL, SnapshotHashes *, hashes);
CTRL_HOST_TASK(hash_snapshot, HitTile_float grid, SnapshotHashes *hashes) {
    const size_t bytes = hit_tileDimCard(grid, 0) * hit_tileDimCard(grid, 1) * sizeof(float);
    const char *data = reinterpret_cast<const char *>(hit_tileData(grid));
    hashes->push_back(std::hash<std::string_view>()({data, bytes}));
}

namespace bench {
namespace {

struct Options {
    int64_t rows = 1024, cols = 1024, steps = 400, snapshot_every = 0;
    std::string temp, power, output, image, kernel = "best";
};

bool same_path(const std::string &a, const std::string &b) {
    using std::filesystem::absolute;
    return absolute(a).lexically_normal() == absolute(b).lexically_normal();
}

Options parse(CommandLine &line) {
    Options options;
    line.integer("--rows", options.rows, 1, 1'000'000, "Rows of the grid");
    line.integer("--cols", options.cols, 1, 1'000'000, "Columns of the grid");
    line.integer("--steps", options.steps, 0, 1'000'000'000, "Time steps");
    line.text("--temp", options.temp, "File of starting temperatures; seeded if left out");
    line.text("--power", options.power, "File of each cell's power");
    line.text("--output", options.output, "File for the result, as index<TAB>value lines");
    line.integer("--snapshot-every", options.snapshot_every, 1, 1'000'000'000,
                 "Copy the grid to a host buffer every N steps");
    line.text("--image", options.image, "File for the result as a PNG heat map");
    line.choice("--kernel", options.kernel, {"best", "step"},
                "Several steps in a pass where the device allows it, or one step a launch");
    line.needs("--temp", "--power");
    line.needs("--power", "--temp");
    line.parse();
    if (options.temp == "-" && options.power == "-")
        throw std::runtime_error("--temp and --power cannot both be standard input");
    if (!options.image.empty() && !options.output.empty() &&
        same_path(options.image, options.output))
        throw std::runtime_error("--output and --image name the same file");
    return options;
}

HotspotInput load_input(const Options &options) {
    const int64_t rows = options.rows, cols = options.cols;
    if (options.temp.empty())
        return seeded_hotspot(rows, cols);
    return {rows, cols, read_grid(options.temp, rows, cols), read_grid(options.power, rows, cols)};
}

bool uses_passes(Controllers ctrl, const Options &options) {
    return options.kernel == "best" && options.snapshot_every != 1 &&
           can_run_in_passes(ctrl.device);
}

void advance(Hotspot &hotspot, const Options &options, int64_t steps,
             const std::function<void(HitTile_float)> &on_snapshot = {}) {
    if (uses_passes(hotspot.ctrl, options))
        run_in_passes(hotspot, steps, options.snapshot_every, on_snapshot);
    else
        run_in_steps(hotspot, steps, options.snapshot_every, on_snapshot);
}

void compile_kernel(Controllers ctrl, const Options &options) {
    Hotspot tiny{ctrl, 16, 16};
    advance(tiny, options, 1);
}

struct Outcome {
    double seconds = 0;
    std::vector<float> temp;
    SnapshotHashes snapshots;
};

Outcome simulate(Controllers ctrl, const Options &options, const HotspotInput &input,
                 bool hash_snapshots) {
    Outcome outcome;
    Hotspot hotspot{ctrl, input.rows, input.cols};
    std::ranges::copy(input.temp, hit_tileData(hotspot.temp));
    std::ranges::copy(input.power, hit_tileData(hotspot.power));
    const auto on_snapshot = [&](HitTile_float snapshot) {
        if (hash_snapshots)
            Ctrl_HostTask(ctrl.host, hash_snapshot, snapshot, &outcome.snapshots);
    };

    // Progress is known only at a sync, so on a terminal the run goes in stretches of a good
    // fraction of a second, each a whole number of snapshot periods.
    Progress progress("step", options.steps);
    int64_t stretch =
        progress.visible() ? std::max<int64_t>(options.snapshot_every, 1) : options.steps;
    const Stopwatch clock;
    for (int64_t left = options.steps; left > 0;) {
        const Stopwatch stretch_clock;
        const int64_t steps = std::min(stretch, left);
        advance(hotspot, options, steps, on_snapshot);
        left -= steps;
        progress.advance(steps);
        if (stretch_clock.seconds() < 0.1)
            stretch *= 4;
    }
    const float *temp = &hitGet(hotspot.temp, 0);
    outcome.seconds = clock.seconds();
    outcome.temp.assign(temp, temp + input.temp.size());
    return outcome;
}

void check_snapshots(const Application &app, const Options &options, const HotspotInput &input,
                     const SnapshotHashes &seen) {
    const OpenControllers sync(app.device, CTRL_POLICY_SYNC);
    const SnapshotHashes expected = simulate(sync, options, input, true).snapshots;
    const auto [wrong, right] = std::ranges::mismatch(seen, expected);
    if (wrong != seen.end() || right != expected.end())
        throw std::runtime_error(fmt::format(
            "verification failed: the snapshot of step {} differs from the synchronous run's",
            (wrong - seen.begin() + 1) * options.snapshot_every));
}

double check_result(const Options &options, const HotspotInput &input, const Outcome &outcome) {
    Progress progress("reference step", options.steps);
    return HotspotReference(input, options.steps, [&](int64_t) { progress.advance(); })
        .check(outcome.temp);
}

void run(CommandLine &line) {
    Application app(line);
    const Options options = parse(line);
    app.claim_output(options.output);
    app.claim_output(options.image);
    const OpenControllers ctrl = app.open();
    const double cells = double(options.rows) * options.cols;
    const int grids = 6 + (options.snapshot_every > 0) + (app.verify ? 1 : 0);
    require_memory(ctrl, grids * cells * sizeof(float),
                   fmt::format("a {} x {} grid", options.rows, options.cols));

    const HotspotInput input = load_input(options);
    std::optional<OutputFile> output, image;
    if (!options.output.empty())
        output.emplace(options.output);
    if (!options.image.empty())
        image.emplace(options.image);

    compile_kernel(ctrl, options);
    const Outcome outcome = simulate(ctrl, options, input, app.verify);
    if (!std::ranges::all_of(outcome.temp, [](float temp) { return std::isfinite(temp); }))
        throw std::runtime_error("the temperatures overflowed float32; check the input's units");

    Report report = app.report(ctrl, outcome.seconds);
    report.add("rows", options.rows);
    report.add("cols", options.cols);
    report.add("steps", options.steps);
    report.add("kernel", std::string(uses_passes(ctrl, options) ? "pass" : "step"));
    report.add("snapshots", options.snapshot_every ? options.steps / options.snapshot_every : 0);
    report.add("min", double(std::ranges::min(outcome.temp)));
    report.add("max", double(std::ranges::max(outcome.temp)));
    if (app.verify && options.snapshot_every)
        check_snapshots(app, options, input, outcome.snapshots);
    if (app.verify)
        report.add("error", check_result(options, input, outcome));

    if (output)
        write_grid(*output, outcome.temp);
    if (image) {
        write_heat_map(*image, outcome.temp, options.cols);
        image->commit();
    }
    if (output)
        output->commit();
    app.print(report);
}

} // namespace

extern const Command hotspot_command = {"Simulate the temperature of a chip", run};

} // namespace bench
