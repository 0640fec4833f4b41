// Cache blocking across launches, with a cache so small that small grids are blocked.
#include "conformance/fixture.hpp"

#include <random>

#define AT(tile, x, y, z) \
    (*(rank == 1 ? &hit(tile, x) : rank == 2 ? &hit(tile, x, y) : &hit(tile, x, y, z)))
#define NEAR(axis, by) std::clamp<int64_t>(threadId.axis + (by), 0, threadCount.axis - 1)
#define OWN(tile) AT(tile, threadId.x, threadId.y, threadId.z)
#define MIXING_KERNEL(name, role, statement)                                            \
    CTRL_KERNEL_PROTO(name, 1, GENERIC, 4, INVAL, int, rank, INVAL, uint32_t, salt, IN, \
                      HitTile_uint32_t, from, role, HitTile_uint32_t, to);              \
    CTRL_KERNEL(name, GENERIC, int rank, uint32_t salt, KHitTile_uint32_t from,         \
                KHitTile_uint32_t to, ({ statement; }))

MIXING_KERNEL(diagonal, OUT,
              OWN(to) = salt + 3 * AT(from, NEAR(x, -1), NEAR(y, 1), NEAR(z, 1)) +
                        AT(from, NEAR(x, 1), NEAR(y, -1), NEAR(z, -1)));
CTRL_KERNEL_ACCESS(diagonal, from, CTRL_HALO(1), to, CTRL_BLOCK);

MIXING_KERNEL(vertical, IO,
              OWN(to) += salt + 5 * AT(from, NEAR(x, -2), threadId.y, threadId.z) +
                         AT(from, NEAR(x, 2), threadId.y, threadId.z));
CTRL_KERNEL_ACCESS(vertical, from, CTRL_HALO(2, 0), to, CTRL_BLOCK);

MIXING_KERNEL(pointwise, IO, OWN(to) = 7 * OWN(to) + OWN(from) + salt);
CTRL_KERNEL_ACCESS(pointwise, from, CTRL_BLOCK, to, CTRL_BLOCK);

MIXING_KERNEL(mirror, IO,
              OWN(to) += salt * AT(from, threadId.x, threadCount.y - 1 - threadId.y, threadId.z));
CTRL_KERNEL_ACCESS(mirror, from, CTRL_ROWS, to, CTRL_BLOCK);

MIXING_KERNEL(flip, IO,
              OWN(to) += salt * AT(from, threadCount.x - 1 - threadId.x, threadId.y, threadId.z));
CTRL_KERNEL_ACCESS(flip, to, CTRL_BLOCK);

// to = from + 1. The thread `at` calls a closure first.
CTRL_KERNEL_PROTO(increment, 1, CPU, 4, INVAL, int64_t, at, INVAL, uintptr_t, action, IN,
                  HitTile_uint32_t, from, OUT, HitTile_uint32_t, to);
CTRL_KERNEL_ACCESS(increment, from, CTRL_BLOCK, to, CTRL_BLOCK);
CTRL_KERNEL(increment, CPU, int64_t at, uintptr_t action, KHitTile_uint32_t from,
            KHitTile_uint32_t to, {
                if (threadId.x == at)
                    (*reinterpret_cast<ActionPointer>(action))();
                hit(to, threadId.x) = hit(from, threadId.x) + 1;
            });

namespace ctrl::test {
namespace {

const bool configured = setenv("CTRL_BLOCKING_CACHE", "16K", 1) == 0;

class Blocking : public Conformance {
  protected:
    static constexpr std::int64_t length = 50'000;

    void step(const Tile &from, const Tile &to, std::int64_t at = -1, Action action = {}) {
        EXPECT_OK(Ctrl_Launch(ctrl, increment, Ctrl_Threads(length), at,
                              reinterpret_cast<uintptr_t>(task(std::move(action))), from, to));
    }
    std::vector<Values> run_random(std::uint32_t seed, PCtrl on);
};

INSTANTIATE_TEST_SUITE_P(, Blocking, testing::Values(Target{"cpu", CTRL_POLICY_ASYNC}),
                         testing::PrintToStringParamName());

TEST_P(Blocking, ALaterLaunchBeginsBeforeAnEarlierOneEnds) {
    const Tile a = make(hitNewShapeSize(length), 0), b = make(hitNewShapeSize(length), 0);
    Signal &release = hold(a), &later_began = signal();
    step(a, b, length - 1, [&] { EXPECT_TRUE(later_began.wait()); });
    step(b, a, 0, [&] { later_began.set(); });
    release.set();
    EXPECT_EQ(values(a), sequence(length, 2));
}

TEST_P(Blocking, AFailureDropsOnlyTheLaunchesThatDependOnIt) {
    std::array<Tile, 4> tiles{};
    std::ranges::generate(tiles, [&] { return make(hitNewShapeSize(length), 0); });
    const auto &[a, b, failed, dropped] = tiles;
    Signal &release = hold(a);
    step(a, b);
    step(b, failed, length / 2, [] { Ctrl_Fail("no good"); });
    step(failed, dropped, length / 2, [] { ADD_FAILURE() << "it ran on what had failed"; });
    step(b, a);
    step(a, b);
    release.set();
    EXPECT_ERROR(Ctrl_GlobalSync(ctrl), CTRL_ERROR_TASK, "increment", "no good");
    EXPECT_EQ(values(b), sequence(length, 3));
    EXPECT_ERROR(Ctrl_ReadTile(ctrl, dropped), CTRL_ERROR_TASK, "no good");
    Ctrl_Discard(ctrl, failed, dropped);
    for (const Tile &tile : {failed, dropped})
        EXPECT_THAT(values(tile), testing::Each(0));
}

// Launches over whole tiles, or over views that are shifted, strided or of another size.
std::vector<Values> Blocking::run_random(std::uint32_t seed, PCtrl on) {
    std::mt19937 random(seed);
    const auto below = [&](std::int64_t limit) { return std::int64_t(random() % limit); };
    const int rank = 1 + static_cast<int>(seed % 3);
    const Index size = rank == 1   ? Index{30'000 + below(999), 1, 1, 1}
                       : rank == 2 ? Index{60 + below(60), 300 + below(200), 1, 1}
                                   : Index{50 + below(20), 60 + below(20), 8 + below(4), 1};
    const auto shape_of = [&](const Index &first, const Index &count, const Index &stride) {
        HitShape shape{rank, {}};
        for (int d = 0; d < CTRL_MAX_RANK; d++)
            shape.range[d] = ctrl_range(first[d], first[d] + (count[d] - 1) * stride[d], stride[d]);
        return shape;
    };
    std::array<Tile, 3> tiles{};
    for (Tile &tile : tiles)
        tile = make(shape_of({}, size, {1, 1, 1, 1}), random());
    Signal &release = signal();
    Ctrl_HostTask(ctrl, act_io, tiles[0], task([&](const Tile &) { EXPECT_TRUE(release.wait()); }));
    if (on != ctrl)
        release.set();

    const bool views = below(2) == 0;
    for (std::int64_t launch = 0, last = 0; launch < 12; launch++) {
        Index count = size, stride{1, 1, 1, 1};
        for (int d = 0; views && d < std::min(rank, 2); d++) {
            stride[d] = below(12) == 0 ? 2 : 1;
            count[d] = (size[d] - below(4)) / stride[d];
        }
        const auto view = [&](const Tile &tile) {
            Index first{};
            for (int d = 0; d < rank; d++)
                first[d] = below(size[d] - (count[d] - 1) * stride[d]);
            return Ctrl_Select(uint32_t, tile, shape_of(first, count, stride));
        };
        const Tile from = view(tiles.at(last));
        last = (last + 1 + below(2)) % 3;
        const Tile to = view(tiles.at(last));
        const Ctrl_Thread threads{rank, {count[0], count[1], count[2]}};
        const auto salt = static_cast<std::uint32_t>(random());
        if (const std::int64_t kind = below(16); kind < 8)
            Ctrl_Launch(on, diagonal, threads, rank, salt, from, to);
        else if (kind < 11)
            Ctrl_Launch(on, vertical, threads, rank, salt, from, to);
        else if (kind < 14)
            Ctrl_Launch(on, pointwise, threads, rank, salt, kind == 11 ? to : from, to);
        else if (kind == 14)
            Ctrl_Launch(on, mirror, threads, rank, salt, from, to);
        else
            Ctrl_Launch(on, flip, threads, rank, salt, from, to);
    }
    release.set();
    std::vector<Values> results;
    for (const Tile &tile : tiles) {
        const std::uint32_t *data = hit_tileData(tile);
        results.emplace_back(data, data + test::size(size));
    }
    return results;
}

TEST_P(Blocking, RandomChainsGiveWhatTheSyncPolicyDoes) {
    const char *count = std::getenv("CTRL_TEST_COUNT");
    PCtrl serial = open("cpu", CTRL_POLICY_SYNC);
    for (std::uint32_t seed = 1; seed <= (count ? std::stoul(count) : 15); seed++)
        ASSERT_TRUE(run_random(seed, ctrl) == run_random(seed, serial)) << "seed " << seed;
}

} // namespace
} // namespace ctrl::test
