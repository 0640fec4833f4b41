// Tiny GPU kernels of four kinds, each on tiles drawn at random, so that no pattern repeats.
#include <apps/common/random.hpp>
#include <compare/tiny_case.hpp>

#include <array>
#include <numeric>

namespace bench {

void run_G2(const Bench &bench) {
    std::array<uint32_t, 24> tiles{};
    std::iota(tiles.begin(), tiles.end(), 0);
    TinyProgram mix{"Tiny kernels in a random order", tiles.size()};
    Random random(5);
    for (int i = 0; i < (bench.quick ? 200 : 30'000); i++) {
        for (size_t drawn = 0; drawn < 3; drawn++)
            std::swap(tiles[drawn], tiles[drawn + random.bits() % (tiles.size() - drawn)]);
        mix.launches.push_back(
            {TinyKernel(random.bits() % 4), random.bits(), tiles[0], tiles[1], tiles[2]});
    }
    measure_tiny(bench, mix, {mix.peer("CUDASTF", 2, "cudastf")});
}

} // namespace bench
