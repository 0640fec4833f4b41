// ctrl-bench matpow
#include "input.hpp"
#include "products.hpp"
#include "reference.hpp"

#include <application.hpp>
#include <apps/common/progress.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <optional>

CTRL_HOST_TASK_PROTO(watch_power, 3, IN, HitTile_float, power, INVAL, bench::MatPowReference *,
                     reference, INVAL, bench::Progress *, progress);
CTRL_HOST_TASK(watch_power, HitTile_float power, bench::MatPowReference *reference,
               bench::Progress *progress) {
    if (reference)
        reference->see(hit_tileData(power));
    progress->advance();
}

namespace bench {
namespace {

std::vector<double> run_watched(MatPow &matpow, Product product, MatPowReference *reference) {
    Progress progress("step", matpow.steps);
    return run_with(matpow, product, [&](HitTile_float power) {
        if (reference || progress.visible())
            Ctrl_HostTask(matpow.ctrl.host, watch_power, power, reference, &progress);
    });
}

void run(CommandLine &line) {
    Application app(line);
    int64_t size = 640, steps = 30;
    std::string kernel = "best";
    line.integer("--size", size, 2, 65536, "Rows and columns of the matrix");
    line.integer("--steps", steps, 1, 1'000'000, "Products to take");
    line.choice("--kernel", kernel, {"best", "gpu", "generic"},
                "The product's kind: the runtime's choice, the tiled GPU one or the GENERIC one");
    line.parse();
    const Product product = kernel == "best"  ? Product::best
                            : kernel == "gpu" ? Product::gpu
                                              : Product::generic;

    const OpenControllers ctrl = app.open();
    require_memory(ctrl,
                   double(size) * size * (4 * sizeof(float) + app.verify * 2 * sizeof(double)),
                   fmt::format("--size {}", size));
    MatPow matpow{ctrl, size, steps};
    std::ranges::copy(dct_matrix(size), matpow.a.data());
    std::optional<MatPowReference> reference;
    if (app.verify)
        reference.emplace(size);

    run_with({ctrl, 16, 1}, product); // compiles the kernel, or loads the library
    const Stopwatch clock;
    const std::vector<double> norms =
        run_watched(matpow, product, reference ? &*reference : nullptr);
    Report report = app.report(ctrl, clock.seconds());
    report.add("size", size);
    report.add("steps", steps);
    report.add("kernel", kernel);
    if (reference) {
        Progress progress("reference step", steps);
        report.add("error", reference->check(norms, matpow.m.data(), [&] { progress.advance(); }));
    }
    report.add("norms", norms);
    app.print(report);
}

} // namespace

extern const Command matpow_command = {"Raise a matrix to powers, and normalise each on the host",
                                       run};

} // namespace bench
