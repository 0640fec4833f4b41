// ctrl probe
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ctrl::cli {

struct ProbeOptions {
    std::vector<std::string> devices; // all, if none is named
    std::optional<std::string> svg;
    bool json = false;
};

// Measures the devices and prints their limits. With `svg`, it runs the benchmarks too.
void probe_devices(const ProbeOptions &options);

} // namespace ctrl::cli
