// ctrl-bench compare
#include "peer.hpp"
#include "process.hpp"
#include "results.hpp"

#include <command_line.hpp>

#include <fmt/core.h>

#include <strings.h>

#include <algorithm>

namespace bench {

#define ROW(id, by_default) void run_##id(const Bench &bench);
#include "rows.inc"
#undef ROW

namespace {

struct Row {
    const char *id;
    void (*run)(const Bench &bench);
    bool by_default;
};

constexpr Row all_rows[] = {
#define ROW(id, by_default) {#id, run_##id, by_default},
#include "rows.inc" // NOLINT(readability-duplicate-include)
#undef ROW
};

std::string all_ids() {
    std::string ids;
    for (const Row &row : all_rows)
        ids += (ids.empty() ? "" : ", ") + std::string(row.id);
    return ids;
}

std::vector<Row> select_rows(const std::vector<std::string> &ids) {
    std::vector<Row> rows;
    if (ids.empty())
        std::ranges::copy_if(all_rows, std::back_inserter(rows), &Row::by_default);
    for (const std::string &id : ids) {
        const Row *found = std::ranges::find_if(
            all_rows, [&](const Row &row) { return strcasecmp(row.id, id.c_str()) == 0; });
        if (found == std::end(all_rows))
            throw std::runtime_error(
                fmt::format("there is no row '{}'; the rows are {}", id, all_ids()));
        rows.push_back(*found);
    }
    return rows;
}

bool is_set(const std::string &setting) {
    return std::getenv(setting.substr(0, setting.find('=')).c_str());
}

void run_in_child(const Row &row, const Bench &bench, const std::vector<std::string> &settings,
                  Results &results) {
    std::vector<std::string> command = {own_executable(), "compare", row.id, "--json",
                                        fmt::format("--repeats={}", bench.repeats)};
    if (bench.quick)
        command.emplace_back("--quick");
    if (!bench.device.empty())
        command.push_back("--device=" + bench.device);
    Process child(command, settings);
    Outcome outcome;
    outcome.attempt([&] { child.finish(); });
    results.add_printed(child.output());
    if (!outcome.measured())
        results.add(row.id, outcome);
}

void run(CommandLine &line) {
    std::vector<std::string> ids;
    int64_t repeats = 7, shorten = 1;
    bool json = false, quick = false;
    std::string device;
    line.positionals("ROW", ids,
                     "Any of " + all_ids() + "; all but Controllers and Memory if left out");
    line.integer("--repeats", repeats, 1, 1000, "Timed runs of each side");
    line.integer("--shorten", shorten, 1, 1000,
                 "Divide the steps and frames of Controllers, and the requests of Memory, by this");
    line.text("--device", device, "The device of G7, M2, S2 and Urgent, or the group of M1");
    line.flag("--quick", quick, "Use tiny sizes, to see that the rows run");
    line.flag("--json", json, "Print one JSON object, and the table on standard error");
    line.parse();

    Results results(json ? stderr : stdout);
    for (const Row &row : select_rows(ids)) {
        const auto measure_case = [&](const Case &the_case) {
            results.add(row.id, the_case, measure(the_case, repeats));
        };
        const auto report = [&](const Table &table) { results.add(row.id, table); };
        Bench bench{quick, measure_case, report, int(repeats), shorten, device};
        bench.handed_over = [&](const std::vector<std::string> &settings) {
            if (std::ranges::all_of(settings, is_set))
                return false;
            run_in_child(row, bench, settings, results);
            return true;
        };
        Outcome outcome;
        outcome.attempt([&] { row.run(bench); });
        if (!outcome.measured())
            results.add(row.id, outcome);
    }
    if (json)
        fmt::print("{}\n", results.json());
    if (results.failures() > 0)
        throw std::runtime_error(fmt::format("{} of the runs above failed", results.failures()));
}

} // namespace

extern const Command compare_command = {"Time libctrl beside its peers, against the speed targets",
                                        run};

} // namespace bench
