// ctrl-bench vecmul, fir, pagerank and matmul
#include "small_kernel.hpp"

#include <application.hpp>
#include <apps/common/progress.hpp>

#include <fmt/core.h>

namespace bench {
namespace {

void run_kind(const SmallKind &kind, CommandLine &line) {
    Application app(line);
    int64_t size = kind.usual_size, steps = 10;
    std::string path;
    line.integer("--size", size, 1, kind.largest_size, kind.size_meaning);
    line.integer("--steps", steps, 1, 1'000'000'000, "Launches");
    line.text("--output", path, "File for the result, as index<TAB>value lines");
    line.parse();
    const auto output = app.open_output(path);
    const OpenControllers ctrl = app.open();
    require_memory(ctrl, kind.work(size).bytes, fmt::format("--size {}", size));

    const std::unique_ptr<SmallKernel> kernel = kind.make(size);
    kernel->launch(ctrl.device); // compiles it, and moves the inputs to where it runs
    ctrl.sync();
    int64_t done = 0;
    const double seconds = time_steps(steps, 1, [&](int64_t count) {
        for (const int64_t end = done + count; done < end; done++) {
            if (done > 0)
                kernel->feed_back();
            kernel->launch(ctrl.device);
        }
        ctrl.sync();
    });

    Report report = app.report(ctrl, seconds);
    report.add("size", size);
    report.add("steps", steps);
    report.add_rates(kind.work(size) * steps, seconds);
    if (app.verify)
        report.add("error", kernel->check(kernel->result()));
    if (output) {
        kernel->write(*output);
        output->commit();
    }
    app.print(report);
}

template <const SmallKind &kind>
void run(CommandLine &line) {
    run_kind(kind, line);
}

} // namespace

extern const Command vecmul_command = {"Multiply two vectors, element by element",
                                       run<vecmul_kind>};
extern const Command fir_command = {"Filter a signal with five taps", run<fir_kind>};
extern const Command pagerank_command = {"Rank pages by a dense matrix of links",
                                         run<pagerank_kind>};
extern const Command matmul_command = {"Multiply two matrices of integers", run<matmul_kind>};

} // namespace bench
