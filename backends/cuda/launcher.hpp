// Sends one stream's kernel launches to the driver: singly, or a run of them as a graph.
//
// A graph launch costs about as much as a single one. The launcher keeps a chain of kernel nodes of
// each of a few lengths, and sets every node anew before it replays one. So the run need not
// repeat: values, tiles and even kernels may differ each time, and a graph keeps nothing of a freed
// tile.
#pragma once

#include "cuda/device/space.h"
#include "cuda/driver.hpp"

#include <array>

namespace ctrl::cuda {

struct KernelCall {
    CUDA_KERNEL_NODE_PARAMS node{};
    CtrlSpace space{};
    std::array<CtrlHeld, CTRL_MAX_PARAMETERS> held{};
    // Where the driver finds each parameter of device/entry.cuh: above, or in the launch.
    std::array<const void *, 1 + 3 * CTRL_MAX_PARAMETERS> arguments{};
};

// Only the lane's thread touches it.
class Launcher {
  public:
    Launcher(CUcontext context, CUstream stream) : context_(context), stream_(stream) {}

    // Holds a call back, for the caller to fill in its space and arguments.
    KernelCall &add(CUfunction function, const std::array<unsigned, 3> &grid,
                    const std::array<unsigned, 3> &block);

    // Enqueues the calls that were held back.
    void send();

  private:
    // Chains have 8, 16, 32 and 64 nodes: setting up a shorter one costs more than it saves.
    static constexpr std::size_t shortest_chain = 8, chain_count = 4;
    static constexpr std::size_t longest_chain = shortest_chain << (chain_count - 1);

    struct Chain {
        Owned<CUgraph, cuGraphDestroy> graph;
        std::vector<CUgraphNode> nodes;
        Owned<CUgraphExec, cuGraphExecDestroy> executable;
    };

    void launch(const KernelCall &call);
    bool replay(Chain &chain, std::span<const KernelCall> calls);
    bool build(Chain &chain, std::span<const KernelCall> calls);

    CUcontext context_;
    CUstream stream_;
    std::vector<KernelCall> calls_ = std::vector<KernelCall>(longest_chain);
    std::size_t held_ = 0;
    std::array<Chain, chain_count> chains_;
};

} // namespace ctrl::cuda
