// Peers that are executables built from benchmarks/baselines.
#pragma once

#include "row.hpp"

#include <filesystem>

namespace bench {

// `ctrl-baseline-PROGRAM WORKLOAD CORES SIZES...`, with these settings in its environment. `input`
// must outlive the measurement. The process is paused whenever it is not its turn.
std::function<Side()> baseline(const std::string &program, const std::string &workload,
                               const std::vector<int64_t> &sizes, std::string_view input = {},
                               const std::vector<std::string> &settings = {});

// The path of ctrl-bench.
std::filesystem::path own_executable();

} // namespace bench
