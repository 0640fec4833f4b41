// What the rows that test a condition or a bound, and have no peer to beat, share.
#pragma once

#include "row.hpp"

namespace bench {

// The user's device, or else the first CUDA device.
inline std::string chosen_or_cuda(const Bench &bench) {
    if (!bench.device.empty())
        return bench.device;
    require_device("cuda");
    return "cuda:0";
}

// The CPU, and the first CUDA device if there is one.
inline std::vector<std::string> cpu_and_cuda() {
    try {
        require_device("cuda");
        return {"cpu", "cuda:0"};
    } catch (const Unavailable &) {
        return {"cpu"};
    }
}

inline std::string verdict(const std::string &target, bool met) {
    return "target " + target + (met ? ": met" : ": missed");
}

} // namespace bench
