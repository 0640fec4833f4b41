#include "cuda/launcher.hpp"

namespace ctrl::cuda {

KernelCall &Launcher::add(CUfunction function, const std::array<unsigned, 3> &grid,
                          const std::array<unsigned, 3> &block) {
    if (held_ == calls_.size())
        send();
    KernelCall &call = calls_[held_++];
    call.node.func = function;
    call.node.gridDimX = grid[0];
    call.node.gridDimY = grid[1];
    call.node.gridDimZ = grid[2];
    call.node.blockDimX = block[0];
    call.node.blockDimY = block[1];
    call.node.blockDimZ = block[2];
    call.node.kernelParams = const_cast<void **>(call.arguments.data());
    return call;
}

void Launcher::send() {
    std::span<const KernelCall> left(calls_.data(), std::exchange(held_, 0));
    for (std::size_t size = chain_count; size-- > 0;) {
        const std::size_t length = shortest_chain << size;
        if (left.size() >= length && replay(chains_[size], left.first(length)))
            left = left.subspan(length);
    }
    for (const KernelCall &call : left)
        launch(call);
}

void Launcher::launch(const KernelCall &call) {
    const CUDA_KERNEL_NODE_PARAMS &node = call.node;
    check(cuLaunchKernel(node.func, node.gridDimX, node.gridDimY, node.gridDimZ, node.blockDimX,
                         node.blockDimY, node.blockDimZ, 0, stream_, node.kernelParams, nullptr),
          "launch the kernel");
}

// False if the driver will not have these calls in a graph. Setting a node does not affect the
// replays that are already enqueued.
bool Launcher::replay(Chain &chain, std::span<const KernelCall> calls) {
    if (!chain.executable.get()) {
        if (!build(chain, calls))
            return false;
    } else {
        for (std::size_t i = 0; i < calls.size(); i++)
            if (cuGraphExecKernelNodeSetParams(chain.executable.get(), chain.nodes[i],
                                               &calls[i].node) != CUDA_SUCCESS)
                return false;
    }
    check(cuGraphLaunch(chain.executable.get(), stream_), "launch a run of kernels");
    return true;
}

bool Launcher::build(Chain &chain, std::span<const KernelCall> calls) {
    CUgraph graph = nullptr;
    if (cuGraphCreate(&graph, 0) != CUDA_SUCCESS)
        return false;
    chain.graph = {context_, graph};
    chain.nodes.resize(calls.size());
    for (std::size_t i = 0; i < calls.size(); i++)
        if (cuGraphAddKernelNode(&chain.nodes[i], graph, i > 0 ? &chain.nodes[i - 1] : nullptr,
                                 i > 0 ? 1 : 0, &calls[i].node) != CUDA_SUCCESS)
            return false;
    CUgraphExec executable = nullptr;
    if (cuGraphInstantiateWithFlags(&executable, graph, 0) != CUDA_SUCCESS)
        return false;
    chain.executable = {context_, executable};
    return true;
}

} // namespace ctrl::cuda
