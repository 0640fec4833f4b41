// ctrl-bench himeno
#include "himeno.hpp"

#include <application.hpp>
#include <apps/common/devices.hpp>
#include <apps/common/value_file.hpp>

#include <optional>

namespace bench {
namespace {

// With `in_passes`, two steps go in each launch.
void advance(Himeno &himeno, int64_t steps, bool in_passes) {
    for (int64_t left = steps; left > 0; left -= in_passes ? 2 : 1) {
        if (in_passes)
            himeno.pass(std::min<int64_t>(left, 2));
        else
            himeno.step();
    }
    Ctrl_GlobalSync(himeno.ctrl);
}

void run(CommandLine &line) {
    Application app(line);
    std::string size = "M", coefficients = "standard", kernel = "best", path;
    int64_t steps = 20;
    line.text("--size", size, "S (64x64x128), M (128x128x256), L (256x256x512), or any IxJxK");
    line.integer("--steps", steps, 1, 1'000'000'000, "Jacobi steps");
    line.choice("--coefficients", coefficients, {"standard", "random"},
                "The benchmark's own, or seeded ones with which no term vanishes");
    line.choice("--kernel", kernel, {"best", "step"},
                "Two steps in a pass on an FPGA, or one step a launch");
    line.text("--output", path, "File for the pressures, as index<TAB>value lines");
    line.parse();
    const HimenoProblem problem = himeno_problem(size, coefficients == "random");
    const RankControllers ctrl = app.open_on_ranks();
    const int ranks = ranks_of(ctrl.device);
    const auto output = leads(ctrl.device) ? app.open_output(path) : nullptr;
    const double footprint = (HIMENO_ARRAYS + 2.0) * sizeof(float) * problem.points();
    require_memory(ctrl, footprint + app.verify * 2.0 * sizeof(double) * problem.points(),
                   "--size " + size);
    const double bandwidth = ranks * memory_bandwidth(ctrl.device, footprint / ranks);

    Himeno himeno(ctrl.device, problem);
    std::optional<HimenoReference> reference;
    if (app.verify) {
        Progress progress("reference step", steps);
        const Whole<float> p(ctrl.device, himeno.p), arrays(ctrl.device, himeno.coefficients);
        if (leads(ctrl.device))
            reference.emplace(problem, p.data(), arrays.data(), steps, [&] { progress.advance(); });
    }
    // A step that is taken back compiles the kernel, and moves the arrays to where it runs.
    const bool in_passes = kernel == "best" && ranks == 1 && is_one_device_of(ctrl.device, "fpga");
    advance(himeno, 1, in_passes);
    std::swap(himeno.p, himeno.next);
    const double seconds =
        time_steps(steps, 2, [&](int64_t count) { advance(himeno, count, in_passes); });

    std::optional<Whole<float>> p;
    if (app.verify || !path.empty())
        p.emplace(ctrl.device, himeno.p);
    if (!leads(ctrl.device))
        return;

    const Work work = problem.work() * steps;
    const double gosa = hitGet(himeno.gosa, 0);
    Report report = app.report(ctrl, seconds);
    report.add("size", fmt::format("{}x{}x{}", problem.planes, problem.rows, problem.cols));
    report.add("steps", steps);
    report.add("kernel", std::string(in_passes ? "pass" : "step"));
    report.add("gosa", gosa);
    report.add_rates(work, seconds);
    report.add("bound_gflops", work.operations / work.bytes * bandwidth * 1e-9);
    report.add("share_of_bound", work.bytes / seconds / bandwidth);
    if (reference)
        report.add("error", reference->check(p->data(), gosa));
    if (output) {
        write_values<float>(*output, p->values());
        output->commit();
    }
    app.print(report);
}

} // namespace

extern const Command himeno_command = {"Solve for the pressure of a flow by Jacobi steps", run};

} // namespace bench
