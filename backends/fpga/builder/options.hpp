// What `ctrl fpga build` is asked for, as it was typed.
#pragma once

#include <string>
#include <vector>

namespace ctrl::fpga {

struct BuildOptions {
    std::vector<std::string> sources;
    std::string output = ".", work, list;
    std::string name;
    std::vector<std::string> kernels, includes, defines;
    bool native = false;

    std::string vendor = "intel", board, compiler;
    bool hardware = false, profiling = false, emulation = false;

    bool task = false;
    std::vector<int> simd, cu;
    std::string group;
    bool dense = false, exact = false, wide = false;
    std::vector<std::string> banks; // tile=n

    bool no_interleaving = false, fp_relaxed = false;
    int const_cache_bytes = 0;
    std::vector<std::string> flags;

    bool dry_run = false, emit = false, force = false, optional = false, retire = false;
    std::string seal;
};

// Builds every binary that the options describe. Throws at the first that fails.
void build(const BuildOptions &options);

} // namespace ctrl::fpga
