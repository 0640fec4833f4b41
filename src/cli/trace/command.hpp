// ctrl trace
#pragma once

#include <optional>
#include <string>

namespace ctrl::cli {

struct TraceOptions {
    std::string file;
    std::optional<std::string> svg, from, to;
    bool json = false;
};

// Prints the figures of a trace, and draws it if asked.
void report_trace(const TraceOptions &options);

} // namespace ctrl::cli
