// ctrl-bench hotspot
#include "grid_file.hpp"
#include "hotspot.hpp"
#include "reference.hpp"
#include "schedules.hpp"

#include <application.hpp>
#include <apps/common/devices.hpp>
#include <apps/common/progress.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <optional>

using SnapshotWatcher = std::function<void(std::span<const float>)>;

CTRL_HOST_TASK_PROTO(watch_snapshot, 2, IN, HitTile_float, grid, INVAL, const SnapshotWatcher *,
                     watch);
CTRL_HOST_TASK(watch_snapshot, HitTile_float grid, const SnapshotWatcher *watch) {
    (*watch)({hit_tileData(grid), size_t(hit_tileDimCard(grid, 0) * hit_tileDimCard(grid, 1))});
}

namespace bench {
namespace {

// Of one cell in one step.
constexpr Work cell_step = {14, 3 * sizeof(float)};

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

HotspotInput load_input(Controllers ctrl, const Options &options) {
    const int64_t rows = options.rows, cols = options.cols;
    if (!leads(ctrl.device))
        return {rows, cols, {}, {}};
    if (options.temp.empty())
        return seeded_hotspot(rows, cols);
    return {rows, cols, read_grid(options.temp, rows, cols), read_grid(options.power, rows, cols)};
}

bool uses_passes(Controllers ctrl, const Options &options) {
    return options.kernel == "best" && options.snapshot_every != 1 && ranks_of(ctrl.device) == 1 &&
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
};

Outcome simulate(Controllers ctrl, const Options &options, const HotspotInput &input,
                 const SnapshotWatcher &watch) {
    Outcome outcome;
    Hotspot hotspot{ctrl, input.rows, input.cols};
    load(ctrl.device, HitTile_float(hotspot.temp), input.temp);
    load(ctrl.device, HitTile_float(hotspot.power), input.power);
    ctrl.sync();
    const auto on_snapshot = [&](HitTile_float snapshot) {
        if (watch)
            Ctrl_HostTask(ctrl.host, watch_snapshot, snapshot, &watch);
    };

    const Stopwatch clock;
    time_steps(options.steps, std::max<int64_t>(options.snapshot_every, 1),
               [&](int64_t steps) { advance(hotspot, options, steps, on_snapshot); });
    const Whole<float> temp(ctrl.device, HitTile_float(hotspot.temp));
    outcome.seconds = clock.seconds();
    outcome.temp.assign(temp.values().begin(), temp.values().end());
    return outcome;
}

using SnapshotHashes = std::vector<size_t>;

SnapshotWatcher hash_into(SnapshotHashes &hashes) {
    return [&hashes](std::span<const float> grid) {
        const auto *data = reinterpret_cast<const char *>(grid.data());
        hashes.push_back(std::hash<std::string_view>()({data, grid.size_bytes()}));
    };
}

// A group's members round differently, and their shares vary, so its snapshots do not repeat to the
// last bit. Each is checked against the reference's steps from the one before.
SnapshotWatcher follow_reference(const HotspotInput &input, int64_t period) {
    return [before = input, period](std::span<const float> grid) mutable {
        HotspotReference(before, period).check(grid);
        before.temp.assign(grid.begin(), grid.end());
    };
}

void check_snapshots(const Application &app, const Options &options, const HotspotInput &input,
                     const SnapshotHashes &seen) {
    const RankControllers sync(app.device, CTRL_POLICY_SYNC);
    SnapshotHashes expected;
    simulate(sync, options, input, hash_into(expected));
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
    const RankControllers ctrl = app.open_on_ranks();
    const double cells = double(options.rows) * options.cols;
    const int grids = 6 + (options.snapshot_every > 0) + (app.verify ? 1 : 0);
    require_memory(ctrl, grids * cells * sizeof(float),
                   fmt::format("a {} x {} grid", options.rows, options.cols));

    const HotspotInput input = load_input(ctrl, options);
    std::optional<OutputFile> output, image;
    if (!options.output.empty() && leads(ctrl.device))
        output.emplace(options.output);
    if (!options.image.empty() && leads(ctrl.device))
        image.emplace(options.image);

    compile_kernel(ctrl, options);
    const bool repeats_exactly = members_of(ctrl.device).size() == 1;
    SnapshotHashes hashes;
    SnapshotWatcher watch;
    if (app.verify && options.snapshot_every)
        watch =
            repeats_exactly ? hash_into(hashes) : follow_reference(input, options.snapshot_every);
    const Outcome outcome = simulate(ctrl, options, input, watch);
    if (watch && repeats_exactly)
        check_snapshots(app, options, input, hashes);
    if (!leads(ctrl.device))
        return;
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
    if (options.steps > 0)
        report.add_rates(cell_step * (cells * options.steps), outcome.seconds);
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
