// Peers that are executables built from benchmarks/baselines.
#pragma once

#include "row.hpp"
#include "scratch_folder.hpp"

#include <filesystem>

namespace bench {

// `ctrl-baseline-PROGRAM WORKLOAD CORES SIZES...`, with these settings in its environment. `input`
// must outlive the measurement. The process is paused whenever it is not its turn.
std::function<Side()> baseline(const std::string &program, const std::string &workload,
                               const std::vector<int64_t> &sizes, std::string_view input = {},
                               const std::vector<std::string> &settings = {});

// Those baselines with their threads bound to cores. StarPU keeps its calibration files in `home`.
std::function<Side()> openmp_baseline(const std::string &workload,
                                      const std::vector<int64_t> &sizes,
                                      std::string_view input = {});
std::function<Side()> starpu_baseline(const std::string &workload,
                                      const std::vector<int64_t> &sizes, const ScratchFolder &home);

// The path of a program in the baselines' folder. Throws Unavailable if it was not built.
std::filesystem::path helper_program(const std::string &name);

// The path of ctrl-bench.
std::filesystem::path own_executable();

} // namespace bench
