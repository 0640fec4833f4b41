// A loop of tiny three-tile GPU kernels, with a value that changes at every launch.
#include <apps/common/random.hpp>
#include <compare/tiny_case.hpp>

namespace bench {

void run_G1(const Bench &bench) {
    TinyProgram loop{"A loop of tiny kernels", 3};
    Random random(4);
    for (int i = 0; i < (bench.quick ? 200 : 30'000); i++)
        loop.launches.push_back({TinyKernel::link, random.bits(), 0, 1, 2});
    measure_tiny(bench, loop,
                 {loop.peer("CUDASTF", 4, "cudastf"), loop.peer("cudaLaunchKernel", 2, "cuda")});
}

} // namespace bench
