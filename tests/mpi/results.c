/* Runs seeded programs twice on every rank: distributed, and whole on an ordinary controller.
 *
 * Usage: ctrl-test-mpi-results START PROGRAMS DEVICE...
 * START says who starts MPI: `library`, or the program at the level `single` or `multiple`. The
 * program then also gives a communicator of its own, with the ranks in reverse. */
#include "check.h"
#include "kernels.h"

enum { tiles = 4, most_ranks = 64 };

/* Whatever has two copies: the distributed one, and the ordinary one that is expected. */
enum { spread, whole, sides };
typedef struct Pair {
    HitTile_unsigned of[sides];
} Pair;

typedef struct Test {
    PCtrl ctrl[sides];
    int rank, ranks, seed;
    uint64_t random;
} Test;

#define ON_BOTH for (int s = 0; s < sides; s++)

static int below(Test *test, int64_t limit) {
    test->random = test->random * 6364136223846793005u + 1442695040888963407u;
    return (int)((test->random >> 33) % (uint64_t)limit);
}

/* Ever longer slices, dealt out backwards. */
static CtrlSlice cut_growing(const CtrlLayout *layout, int dim, int64_t extent, int places,
                             int64_t begin) {
    const int64_t end = 2 * begin + layout->size + dim;
    const CtrlSlice slice = {end < extent ? end : extent, places - 1 - (int)(begin % places)};
    return slice;
}

static HitTile_unsigned distribute(Test *test, HitShape shape) {
    const CtrlTopology topologies[] = {Ctrl_Topology(0), Ctrl_Topology(0, 0), Ctrl_Topology(1, 0),
                                       Ctrl_Topology(0, 0, 0), Ctrl_Topology(1, 1, 0)};
    const CtrlTopology topology = topologies[below(test, shape.rank == 3 ? 5 : 3)];
    double weights[most_ranks];
    for (int rank = 0; rank < test->ranks; rank++)
        weights[rank] = below(test, 4) + (rank == 0);
    const CtrlLayout layouts[] = {Ctrl_Blocks(topology),
                                  Ctrl_Blocks(topology),
                                  Ctrl_BlockCyclic(topology, 2 + below(test, 9)),
                                  Ctrl_WeightedBlocks(topology, weights),
                                  {topology, cut_growing, 1, NULL}};
    return Ctrl_Distribute(test->ctrl[spread], unsigned, shape, layouts[below(test, 5)]);
}

static int64_t count_of(HitTile_unsigned tile) {
    return hit_tileDimCard(tile, 0) * hit_tileDimCard(tile, 1) * hit_tileDimCard(tile, 2);
}

static void expect_equal(Test *test, Pair pair, HitShape shape) {
    HitTile_unsigned found = hitNewTile(unsigned, shape);
    Ctrl_HostCopy(test->ctrl[spread], found, pair.of[spread]);
    for (int64_t i = 0; i < count_of(found); i++)
        CHECK(hitGet(found, i) == hitGet(pair.of[whole], i), "program %d, rank %d, element %d",
              test->seed, test->rank, (int)i);
    hit_tileFree(found);
}

/* Reads each part's halo, and adds 1 to what this rank owns. */
static void use_parts(Test *test, Pair pair, int halo) {
    HitTile_unsigned tile = pair.of[spread];
    Ctrl_ExchangeHalos(test->ctrl[spread], tile, halo);
    const int parts = Ctrl_Parts(test->ctrl[spread], tile);
    for (int adding = 0; adding < 2; adding++)
        for (int index = 0; index < parts; index++) {
            HitShape where;
            HitTile_unsigned part = Ctrl_Part(unsigned, tile, index, adding ? 0 : halo, &where);
            HitTile_unsigned expected = Ctrl_Select(unsigned, pair.of[whole], where);
            for (int64_t i = 0; i < hit_tileDimCard(part, 0); i++)
                for (int64_t j = 0; j < hit_tileDimCard(part, 1); j++) {
                    CHECK(hitGet(part, i, j) == hitGet(expected, i, j), "program %d", test->seed);
                    if (adding)
                        hit(part, i, j)++;
                }
        }
    for (int64_t i = 0; i < hit_tileDimCard(tile, 0); i++)
        for (int64_t j = 0; j < hit_tileDimCard(tile, 1); j++)
            hit(pair.of[whole], i, j)++;
}

/* To `to` by way of one rank, and of a broadcast if another scatters it. */
static void pass_through_roots(Test *test, Pair to, Pair from, HitShape shape) {
    const int first = below(test, test->ranks), second = below(test, test->ranks);
    HitTile_unsigned between = hitNewTile(unsigned, shape);
    Ctrl_Gather(test->ctrl[spread], between, from.of[spread], first);
    if (first != second)
        Ctrl_Broadcast(test->ctrl[spread], between, first);
    Ctrl_Scatter(test->ctrl[spread], to.of[spread], between, second);
    Ctrl_HostCopy(test->ctrl[whole], to.of[whole], from.of[whole]);
    hit_tileFree(between);
}

static void expect_same_summary(Test *test, Pair a, Ctrl_Thread threads, Pair sum) {
    int found[sides][2];
    ON_BOTH {
        HitTile_int least = Ctrl_Alloc(test->ctrl[s], int, hitNewShapeSize(1));
        HitTile_int most = Ctrl_Alloc(test->ctrl[s], int, hitNewShapeSize(1));
        Ctrl_Launch(test->ctrl[s], summarise, threads, a.of[s], sum.of[s], least, most);
        found[s][0] = hitGet(least, 0);
        found[s][1] = hitGet(most, 0);
        Ctrl_Free(test->ctrl[s], least, most);
    }
    CHECK(memcmp(found[spread], found[whole], sizeof found[0]) == 0, "program %d", test->seed);
}

/* A host task on views of one tile, which may overlap. */
static void add_within(Test *test, Pair from, Pair to) {
    ON_BOTH Ctrl_HostTask(test->ctrl[s], add, from.of[s], to.of[s]);
}

/* A view of so many elements, somewhere in the tile. */
static Pair some_view(Test *test, Pair tile, int64_t rows, int64_t cols) {
    HitShape shape = hitNewShapeSize(rows, cols);
    for (int d = 0; d < 2; d++) {
        const int64_t count = d ? cols : rows, extent = hit_tileDimCard(tile.of[whole], d);
        const int64_t stride = count > 0 && 2 * count <= extent ? 1 + below(test, 2) : 1;
        const int64_t span = (count - 1) * stride + 1;
        const int64_t first = count > 0 ? below(test, extent - span + 1) : 0;
        shape.range[d] = ctrl_range(first, first + span - 1, stride);
    }
    ON_BOTH tile.of[s] = Ctrl_Select(unsigned, tile.of[s], shape);
    return tile;
}

/* One of two views that share no row: a half of the tile, or every second row. */
static Pair half_of(Pair tile, int which, bool interleaved) {
    const int64_t rows = hit_tileDimCard(tile.of[whole], 0) / 2;
    HitShape shape = hitNewShapeSize(rows, hit_tileDimCard(tile.of[whole], 1));
    shape.range[0] = interleaved ? ctrl_range(which, which + 2 * rows - 2, 2)
                                 : ctrl_range(which * rows, which * rows + rows - 1, 1);
    ON_BOTH tile.of[s] = Ctrl_Select(unsigned, tile.of[s], shape);
    return tile;
}

/* The last tile is replicated. */
static void one_request(Test *test, const Pair *all, Pair total) {
    const int first = below(test, tiles), second = (first + 1 + below(test, tiles - 1)) % tiles;
    const bool distributed = first != tiles - 1 && second != tiles - 1;
    Pair source = all[first], target = all[second];
    if (hit_tileDimCard(all->of[whole], 0) > 1 && below(test, 4) == 0) {
        const int which = below(test, 2), interleaved = below(test, 2);
        target = half_of(source, !which, interleaved);
        source = half_of(source, which, interleaved);
    }
    int64_t rows = hit_tileDimCard(source.of[whole], 0), cols = hit_tileDimCard(all->of[whole], 1);
    if (below(test, 3) == 0) {
        rows = below(test, rows + 1);
        cols = 1 + below(test, cols);
    }
    const Pair a = some_view(test, source, rows, cols);
    const Pair b = some_view(test, target, rows, cols);
    const Ctrl_Thread threads = Ctrl_Threads(rows, cols);
    const int kind = below(test, 14), repeats = 1 + below(test, 3);
    if (kind == 0 && distributed)
        use_parts(test, a, below(test, 4));
    else if (kind == 1 && distributed)
        pass_through_roots(test, b, a, hitNewShapeSize(rows, cols));
    else if (kind == 2)
        expect_same_summary(test, a, threads, total);
    else if (kind == 3)
        expect_same_summary(test, a, threads, some_view(test, target, 1, 1));
    else if (kind == 4)
        ON_BOTH Ctrl_Launch(test->ctrl[s], product, threads, a.of[s], a.of[s], b.of[s]);
    else if (kind == 5)
        ON_BOTH Ctrl_Launch(test->ctrl[s], mirror, threads, a.of[s], b.of[s]);
    else if (kind == 6 && repeats == 1)
        add_within(test, a, some_view(test, source, rows, cols));
    else if (kind == 6)
        ON_BOTH Ctrl_HostTask(test->ctrl[s], running_sum, a.of[s], total.of[s]);
    else if (kind == 7)
        ON_BOTH Ctrl_HostCopy(test->ctrl[s], b.of[s], a.of[s]);
    else if (kind == 8 && repeats == 1)
        ON_BOTH Ctrl_Discard(test->ctrl[s], a.of[s]);
    else if (kind == 9 && !strcmp(Ctrl_Device(test->ctrl[spread]).name, "cpu"))
        ON_BOTH Ctrl_Launch(test->ctrl[s], by_views, threads, a.of[s], b.of[s]);
    else if (kind < 11)
        ON_BOTH Ctrl_Launch(test->ctrl[s], far, threads, a.of[s], b.of[s]);
    else
        for (int i = 0; i < 2 * repeats; i++)
            ON_BOTH Ctrl_Launch(test->ctrl[s], near, threads, (i % 2 ? b : a).of[s],
                                (i % 2 ? a : b).of[s]);
}

static void random_program(Test *test) {
    const int64_t rows = 1 + below(test, below(test, 3) ? 23 : 3), cols = 2 + below(test, 70);
    const HitShape shape = hitNewShapeSize(rows, cols);
    Pair all[tiles], total;
    /* Half the programs lay all their tiles out alike. */
    const uint64_t layout = test->random;
    for (int i = 0; i < tiles; i++) {
        if (test->seed % 2)
            test->random = layout;
        all[i].of[spread] = i < tiles - 1 ? distribute(test, shape) : hitNewTile(unsigned, shape);
        all[i].of[whole] = hitNewTile(unsigned, shape);
        if (i > 0)
            ON_BOTH Ctrl_Launch(test->ctrl[s], fill, Ctrl_Threads(rows, cols), i, all[i].of[s]);
    }
    ON_BOTH total.of[s] = Ctrl_Alloc(test->ctrl[s], unsigned, hitNewShapeSize(1));
    for (int i = 0; i < 16; i++)
        one_request(test, all, total);
    expect_equal(test, total, hitNewShapeSize(1));
    for (int i = 0; i < tiles; i++) {
        expect_equal(test, all[i], shape);
        ON_BOTH Ctrl_Free(test->ctrl[s], all[i].of[s]);
    }
    ON_BOTH hit_tileFree(total.of[s]);
}

static void cube_program(Test *test) {
    const Ctrl_Thread threads =
        Ctrl_Threads(1 + below(test, 9), 1 + below(test, 9), 2 + below(test, 50));
    const HitShape shape = hitNewShapeSize(threads.count.x, threads.count.y, threads.count.z);
    Pair a = {{distribute(test, shape), hitNewTile(unsigned, shape)}};
    Pair b = {{distribute(test, shape), hitNewTile(unsigned, shape)}};
    ON_BOTH {
        Ctrl_Launch(test->ctrl[s], fill_cube, threads, a.of[s]);
        Ctrl_Launch(test->ctrl[s], cube, threads, a.of[s], b.of[s]);
        Ctrl_Launch(test->ctrl[s], cube, threads, b.of[s], a.of[s]);
    }
    expect_equal(test, a, shape);
    ON_BOTH Ctrl_Free(test->ctrl[s], a.of[s], b.of[s]);
}

/* A rank holds its rows and two more, and a loop is planned once and sends only those two. */
static void check_costs(const Test *test) {
    enum { rows = 600, cols = 50, pairs = 10 };
    PCtrl ctrl = test->ctrl[spread];
    const uint64_t neighbours = (test->rank > 0) + (test->rank < test->ranks - 1);
    const uint64_t row = cols * sizeof(unsigned);
    const CtrlRankInfo before = Ctrl_RankInfo(ctrl);
    CHECK(before.held == 0, "%d bytes are left", (int)before.held);
    HitTile_unsigned a = Ctrl_Alloc(ctrl, unsigned, hitNewShapeSize(rows, cols));
    HitTile_unsigned b = Ctrl_Alloc(ctrl, unsigned, hitNewShapeSize(rows, cols));
    for (int i = 0; i < pairs; i++) {
        Ctrl_Launch(ctrl, near, Ctrl_Threads(rows, cols), a, b);
        Ctrl_Launch(ctrl, near, Ctrl_Threads(rows, cols), a, b); /* its halo is current */
        Ctrl_Launch(ctrl, near, Ctrl_Threads(rows, cols), b, a);
    }
    const CtrlRankInfo after = Ctrl_RankInfo(ctrl);
    CHECK(after.held == 2 * (rows / test->ranks + neighbours) * row, "%d", (int)after.held);
    CHECK(after.plans - before.plans == 2, "%d", (int)(after.plans - before.plans));
    CHECK(after.messages - before.messages == 2 * pairs * neighbours, "rank %d", test->rank);
    CHECK(after.bytes - before.bytes == 2 * pairs * neighbours * row, "rank %d", test->rank);
    Ctrl_Free(ctrl, a, b);
}

int main(int argc, char **argv) {
    CHECK(argc > 3, "give START PROGRAMS DEVICE...");
    const bool own_start = strcmp(argv[1], "library") != 0;
    const int programs = (int)strtol(argv[2], NULL, 10);
    MPI_Comm communicator = MPI_COMM_WORLD;
    if (own_start) {
        int level = 0, rank = 0;
        MPI_Init_thread(&argc, &argv, strcmp(argv[1], "single") ? MPI_THREAD_MULTIPLE : 0, &level);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &communicator);
    }
    for (int device = 3; device < argc; device++) {
        PCtrl by_policy[] = {Ctrl_OpenMpi(communicator, argv[device], CTRL_POLICY_ASYNC),
                             Ctrl_OpenMpi(communicator, argv[device], CTRL_POLICY_SYNC)};
        Test test = {{by_policy[0], Ctrl_Open("cpu", CTRL_POLICY_SYNC)},
                     Ctrl_Rank(by_policy[0]),
                     Ctrl_Ranks(by_policy[0]),
                     0,
                     0};
        CHECK(test.ranks <= most_ranks, "too many ranks");
        for (int program = 0; program < programs; program++) {
            test.seed = (test.ranks * 10 + device) * 10000 + program;
            test.random = (uint64_t)test.seed;
            test.ctrl[spread] = by_policy[program % 5 == 4];
            random_program(&test);
            if (program % 3 == 0)
                cube_program(&test);
            if (own_start)
                MPI_Barrier(communicator);
        }
        test.ctrl[spread] = by_policy[0];
        check_costs(&test);
        Ctrl_GlobalSync(by_policy[0]);
        if (test.rank == 0)
            printf("%s: %d programs agree on %d ranks\n", argv[device], programs, test.ranks);
        Ctrl_Destroy(by_policy[1]);
        Ctrl_Destroy(test.ctrl[whole]);
    }
    return own_start ? MPI_Finalize() : 0;
}
