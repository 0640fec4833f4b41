// Programs of tiny GPU kernels, as the rows that time them need them.
#pragma once

#include "row.hpp"

#include <baselines/common/tiny_launch.hpp>

namespace bench {

struct TinyProgram {
    std::string name;
    int64_t tiles;
    std::vector<TinyLaunch> launches{};

    // A baseline that runs it.
    Peer peer(const std::string &peer_name, double target, const std::string &program) const;
};

void measure_tiny(const Bench &bench, const TinyProgram &program, std::vector<Peer> peers);

} // namespace bench
