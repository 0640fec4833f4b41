// A whole process that runs one kernel, with warm caches, against one that does so without libctrl.
#include <compare/conditions.hpp>
#include <compare/measure.hpp>
#include <compare/peer.hpp>
#include <compare/process.hpp>

namespace bench {
namespace {

// Each program checks its own result, and fails if that is wrong.
Side program(const std::string &name, const std::string &device) {
    const std::vector<std::string> command = {helper_program(name), device};
    return {[command] { return time_command(command); }, [] { return std::string(); }};
}

Table::Line start_on(const std::string &device, int repeats) {
    const auto bare = [&] {
        return program("ctrl-start-" + device.substr(0, device.find(':')), device);
    };
    const Measurement found = measure({device,
                                       1,
                                       "start",
                                       program("ctrl-start", device),
                                       {{"bare", 0, bare}},
                                       [](std::string_view) {}},
                                      repeats);
    for (const Outcome &outcome : {found.ours, found.peers[0]}) {
        if (outcome.status == Outcome::Status::failed)
            throw std::runtime_error(outcome.note);
        if (!outcome.measured())
            return {device, {}, "skipped: " + outcome.note};
    }
    const double ours = found.ours.median() * 1e3, theirs = found.peers[0].median() * 1e3;
    return {device, {ours, theirs, ours - theirs}, verdict("under 10 ms", ours - theirs < 10)};
}

} // namespace

void run_Start(const Bench &bench) {
    Table table{"A warm start", {{"libctrl ms", 2}, {"bare ms", 2}, {"added ms", 2}}};
    for (const std::string &device : cpu_and_cuda())
        table.lines.push_back(start_on(device, bench.repeats));
    bench.report(table);
}

} // namespace bench
