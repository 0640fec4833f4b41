#include "command.hpp"

#include "print.hpp"
#include "reader.hpp"
#include "svg.hpp"
#include "units.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>

namespace ctrl::cli {
namespace {

void save(const std::string &path, const std::string &text) {
    std::ofstream file(path, std::ios::binary);
    file << text;
    file.close();
    if (!file)
        throw std::system_error(errno, std::generic_category(),
                                "cannot write " + trace::printable(path));
}

} // namespace

void report_trace(const TraceOptions &options) {
    const Interval window{options.from ? parse_time("--from", *options.from) : 0,
                          options.to ? parse_time("--to", *options.to) : 2 * longest_time};
    if (window.length() <= 0)
        throw std::runtime_error("the window is empty: --to must be later than --from");
    if (std::error_code absent;
        options.svg && std::filesystem::equivalent(options.file, *options.svg, absent))
        throw std::runtime_error("--svg names the trace itself: give another file");

    Timeline timeline = read_trace(options.file);
    timeline.focus(window);
    const std::vector<Cause> causes = find_causes(timeline);
    const std::vector<PathStep> path = critical_path(timeline, causes);
    if (options.svg)
        save(*options.svg, draw_svg(timeline, path));
    (options.json ? print_json : print_text)(make_report(timeline, causes, path));
}

} // namespace ctrl::cli
