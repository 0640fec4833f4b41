// A chain of tiny CPU tasks, each with one shared IN tile and two IO tiles, against StarPU.
#include <apps/common/controllers.hpp>
#include <apps/common/stopwatch.hpp>
#include <apps/common/tile_owner.hpp>
#include <compare/peer.hpp>
#include <compare/scratch_folder.hpp>

#include <array>

Ctrl_NewType(uint32_t);

CTRL_KERNEL_PROTO(chain_link, 1, GENERIC, 3, IN, HitTile_uint32_t, shared, IO, HitTile_uint32_t, a,
                  IO, HitTile_uint32_t, b);
CTRL_KERNEL(chain_link, GENERIC, KHitTile_uint32_t shared, KHitTile_uint32_t a, KHitTile_uint32_t b,
            {
                hit(a, threadId.x) = hit(a, threadId.x) * 5 + hit(shared, threadId.x);
                hit(b, threadId.x) += hit(a, threadId.x);
            });

namespace bench {

void run_C1(const Bench &bench) {
    const int64_t tasks = bench.quick ? 200 : 50'000;
    constexpr uint32_t increment = 12345;
    const OpenControllers ctrl("cpu", CTRL_POLICY_ASYNC);
    TileOwner own;
    const auto one_value = [&] {
        return own(Ctrl_Alloc(ctrl.device, uint32_t, hitNewShapeSize(1)));
    };
    const HitTile_uint32_t shared = one_value(), a = one_value(), b = one_value();
    hit(shared, 0) = increment;

    const auto run = [&] {
        hit(a, 0) = hit(b, 0) = 0;
        const Stopwatch clock;
        for (int64_t task = 0; task < tasks; task++)
            Ctrl_Launch(ctrl.device, chain_link, Ctrl_Threads(1), shared, a, b);
        Ctrl_GlobalSync(ctrl.device);
        return clock.seconds();
    };
    const auto result = [&] {
        const std::array values = {hitGet(a, 0), hitGet(b, 0)};
        return std::string(bytes_of(values.data(), values.size()));
    };
    const auto check = [&](std::string_view found) {
        uint32_t last = 0, sum = 0;
        for (int64_t task = 0; task < tasks; task++)
            sum += last = last * 5 + increment;
        const uint32_t *values = values_in<uint32_t>(found, 2);
        if (values[0] != last || values[1] != sum)
            throw std::runtime_error("verification failed: the chain's values are wrong");
    };

    const ScratchFolder home;
    const Peer starpu = {"StarPU", 10, starpu_baseline("chain", {tasks, increment}, home)};
    bench.measure({"A chain of tiny tasks", tasks, "task", {run, result}, {starpu}, check});
}

} // namespace bench
