#include "tiny_case.hpp"
#include "peer.hpp"

#include <apps/common/controllers.hpp>
#include <apps/common/stopwatch.hpp>
#include <apps/common/tile_owner.hpp>

#include <algorithm>
#include <numeric>

Ctrl_NewType(uint32_t);

CTRL_KERNEL_PROTO(tiny_link, 1, GPU, 4, INVAL, uint32_t, value, IO, HitTile_uint32_t, a, IO,
                  HitTile_uint32_t, b, IN, HitTile_uint32_t, c);
CTRL_KERNEL(tiny_link, GPU, uint32_t value, KHitTile_uint32_t a, KHitTile_uint32_t b,
            KHitTile_uint32_t c, {
                const int64_t i = threadId.x;
                hit(b, i) += hit(a, i) = 5 * hit(a, i) + hit(c, i) + value;
            });

CTRL_KERNEL_PROTO(tiny_blend, 1, GPU, 4, INVAL, uint32_t, value, IO, HitTile_uint32_t, a, IN,
                  HitTile_uint32_t, b, IN, HitTile_uint32_t, c);
CTRL_KERNEL(tiny_blend, GPU, uint32_t value, KHitTile_uint32_t a, KHitTile_uint32_t b,
            KHitTile_uint32_t c, {
                const int64_t i = threadId.x;
                hit(a, i) = 3 * hit(a, i) + (hit(b, i) ^ hit(c, i)) + value;
            });

CTRL_KERNEL_PROTO(tiny_absorb, 1, GPU, 3, INVAL, uint32_t, value, IO, HitTile_uint32_t, a, IN,
                  HitTile_uint32_t, b);
CTRL_KERNEL(tiny_absorb, GPU, uint32_t value, KHitTile_uint32_t a, KHitTile_uint32_t b, {
    const int64_t i = threadId.x;
    hit(a, i) = 7 * hit(a, i) + (hit(b, i) >> 3) + value;
});

CTRL_KERNEL_PROTO(tiny_scramble, 1, GPU, 2, INVAL, uint32_t, value, IO, HitTile_uint32_t, a);
CTRL_KERNEL(tiny_scramble, GPU, uint32_t value, KHitTile_uint32_t a, {
    const int64_t i = threadId.x;
    hit(a, i) = 9 * (hit(a, i) ^ hit(a, i) >> 7) + value;
});

namespace bench {
namespace {

void submit(PCtrl ctrl, const TinyLaunch &launch, const std::vector<HitTile_uint32_t> &tiles) {
    const Ctrl_Thread threads = Ctrl_Threads(tiny_tile_size);
    const HitTile_uint32_t &a = tiles[launch.a], &b = tiles[launch.b], &c = tiles[launch.c];
    switch (launch.kernel) {
    case TinyKernel::link:
        Ctrl_Launch(ctrl, tiny_link, threads, launch.value, a, b, c);
        break;
    case TinyKernel::blend:
        Ctrl_Launch(ctrl, tiny_blend, threads, launch.value, a, b, c);
        break;
    case TinyKernel::absorb:
        Ctrl_Launch(ctrl, tiny_absorb, threads, launch.value, a, b);
        break;
    case TinyKernel::scramble:
        Ctrl_Launch(ctrl, tiny_scramble, threads, launch.value, a);
        break;
    }
}

std::vector<uint32_t> run_serially(const TinyProgram &program) {
    std::vector<uint32_t> values(program.tiles * tiny_tile_size);
    std::iota(values.begin(), values.end(), 0);
    for (const TinyLaunch &launch : program.launches)
        for (size_t i = 0; i < tiny_tile_size; i++) {
            const auto of = [&](size_t tile) -> uint32_t & {
                return values[tile * tiny_tile_size + i];
            };
            uint32_t &a = of(launch.a), &b = of(launch.b), &c = of(launch.c);
            if (launch.kernel == TinyKernel::link)
                b += a = 5 * a + c + launch.value;
            else if (launch.kernel == TinyKernel::blend)
                a = 3 * a + (b ^ c) + launch.value;
            else if (launch.kernel == TinyKernel::absorb)
                a = 7 * a + (b >> 3) + launch.value;
            else
                a = 9 * (a ^ a >> 7) + launch.value;
        }
    return values;
}

} // namespace

Peer TinyProgram::peer(const std::string &peer_name, double target,
                       const std::string &program) const {
    return {peer_name, target,
            baseline(program, "tiny-launches", {tiles, std::ssize(launches)},
                     bytes_of(launches.data(), launches.size()))};
}

void measure_tiny(const Bench &bench, const TinyProgram &program, std::vector<Peer> peers) {
    require_device("cuda");
    const OpenControllers ctrl("cuda:0", CTRL_POLICY_ASYNC);
    TileOwner own;
    std::vector<HitTile_uint32_t> tiles(program.tiles);
    for (HitTile_uint32_t &tile : tiles)
        tile = own(Ctrl_Alloc(ctrl.device, uint32_t, hitNewShapeSize(tiny_tile_size)));

    // On every side the tiles are on the device before the clock starts.
    const auto run = [&] {
        for (size_t t = 0; t < tiles.size(); t++) {
            uint32_t *values = hit_tileData(tiles[t]);
            std::iota(values, values + tiny_tile_size, t * tiny_tile_size);
            Ctrl_MoveTo(ctrl.device, tiles[t]);
        }
        ctrl.sync();
        const Stopwatch clock;
        for (const TinyLaunch &launch : program.launches)
            submit(ctrl.device, launch, tiles);
        Ctrl_GlobalSync(ctrl.device);
        return clock.seconds();
    };
    const auto result = [&] {
        std::string bytes;
        for (const HitTile_uint32_t &tile : tiles)
            bytes += bytes_of(&hitGet(tile, 0), tiny_tile_size);
        return bytes;
    };
    const auto check = [expected = run_serially(program)](std::string_view found) {
        const uint32_t *values = values_in<uint32_t>(found, expected.size());
        if (!std::equal(expected.begin(), expected.end(), values))
            throw std::runtime_error("verification failed: the tiles' values are wrong");
    };
    bench.measure({program.name,
                   std::ssize(program.launches),
                   "launch",
                   {run, result},
                   std::move(peers),
                   check});
}

} // namespace bench
