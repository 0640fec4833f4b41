// The cost of issuing a launch among few and among many tiles, views and pending readers.
#include <compare/conditions.hpp>
#include <compare/measure.hpp>
#include <compare/submit_load.hpp>

namespace bench {
namespace {

double nanoseconds_a_launch(Controllers ctrl, Crowd crowd, int64_t count, int repeats) {
    SubmitLoad load(ctrl, crowd, count);
    load.run();
    Outcome outcome;
    for (int i = 0; i < repeats; i++)
        outcome.seconds.push_back(load.run());
    return outcome.median() / SubmitLoad::batch * 1e9;
}

} // namespace

void run_Submit(const Bench &bench) {
    const int64_t many = bench.quick ? 64 : 65'536;
    const int repeats = 5 * bench.repeats; // a batch is short
    for (const std::string &device : cpu_and_cuda()) {
        const OpenControllers ctrl(device, CTRL_POLICY_ASYNC);
        Table table{"Issuing a launch on " + device,
                    {{"ns among 16", 0}, {"ns among many", 0}, {"ratio", 2}}};
        const auto add = [&](const char *name, Crowd crowd, int64_t count) {
            const double before = nanoseconds_a_launch(ctrl, crowd, 16, repeats);
            const double after = nanoseconds_a_launch(ctrl, crowd, count, repeats);
            table.lines.push_back({std::to_string(count) + " " + name,
                                   {before, after, after / before},
                                   verdict("under 1.5", after < 1.5 * before)});
        };
        add("tiles", Crowd::tiles, many);
        add("views of one tile", Crowd::views, many);
        add("pending readers", Crowd::pending_readers, std::min(many, SubmitLoad::most_readers));
        bench.report(table);
    }
}

} // namespace bench
