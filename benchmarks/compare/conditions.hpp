// What the rows that test a condition, and have no peer to beat, share.
#pragma once

#include "row.hpp"

namespace bench {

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
