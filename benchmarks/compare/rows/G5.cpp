// MatPow with the products on a GPU and the normalisation on the host.
#include <compare/matpow_case.hpp>
#include <compare/peer.hpp>

namespace bench {
namespace {

void powers(const Bench &bench, Controllers ctrl, int64_t size, int64_t steps) {
    MatPowCase matpow(ctrl, size, steps);
    const auto program = [&](const char *workload) {
        return baseline("cublas", workload, matpow.sizes(), matpow.input());
    };
    bench.measure(matpow.against({{"cuBLAS, one host thread", 2, program("matpow")},
                                  {"best hand-written CUDA", 0.97, program("matpow-threaded")}}));
}

} // namespace

void run_G5(const Bench &bench) {
    require_device("cuda");
    const OpenControllers ctrl("cuda:0", CTRL_POLICY_ASYNC);
    if (bench.quick)
        return powers(bench, ctrl, 101, 7);
    powers(bench, ctrl, 640, 30);
    powers(bench, ctrl, 1280, 30);
    powers(bench, ctrl, 2560, 20);
    powers(bench, ctrl, 4096, 12);
}

} // namespace bench
