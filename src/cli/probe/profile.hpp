// What `ctrl probe` has found out about one device.
#pragma once

#include "measure.hpp"

#include <optional>
#include <string>
#include <vector>

namespace ctrl::cli {

struct BenchmarkRate {
    std::string name;
    double intensity; // operations for each byte that must be moved
    double rate;      // operations a second
};

// Rates are in bytes or operations a second. What could not be measured is absent.
struct Profile {
    CtrlDeviceInfo device;
    std::optional<double> bandwidth{}, floats{}, doubles{};
    std::optional<probe::Link> link{};
    std::optional<probe::LaunchCost> launch{};
    std::vector<BenchmarkRate> benchmarks{};
    std::vector<std::string> problems{};

    [[nodiscard]] bool has_roof() const { return bandwidth && floats; }
};

} // namespace ctrl::cli
