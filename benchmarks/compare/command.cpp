// ctrl-bench compare
#include "results.hpp"

#include <command_line.hpp>

#include <fmt/core.h>

#include <strings.h>

#include <algorithm>

namespace bench {

#define ROW(id) void run_##id(const Bench &bench);
#include "rows.inc"
#undef ROW

namespace {

struct Row {
    const char *id;
    void (*run)(const Bench &bench);
};

constexpr Row all_rows[] = {
#define ROW(id) {#id, run_##id},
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
    if (ids.empty())
        return {std::begin(all_rows), std::end(all_rows)};
    std::vector<Row> rows;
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

void run(CommandLine &line) {
    std::vector<std::string> ids;
    int64_t repeats = 7;
    bool json = false, quick = false;
    line.positionals("ROW", ids, "Any of " + all_ids() + "; all if left out");
    line.integer("--repeats", repeats, 1, 1000, "Timed runs of each side");
    line.flag("--quick", quick, "Use tiny sizes, to see that the rows run");
    line.flag("--json", json, "Print one JSON object, and the table on standard error");
    line.parse();

    Results results(json ? stderr : stdout);
    for (const Row &row : select_rows(ids)) {
        const auto measure_case = [&](const Case &the_case) {
            results.add(row.id, the_case, measure(the_case, repeats));
        };
        Outcome outcome;
        outcome.attempt([&] { row.run({quick, measure_case}); });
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
