// The optimised CPU loop nests, on every way that a block can meet the margins of its space, and
// with the guesses that they make of a body both right and wrong.
#include <ctrl/ctrl.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

Ctrl_NewType(double);
Ctrl_NewType(float);
Ctrl_NewType(int);
Ctrl_NewType(uint8_t);

// Where it adds to `out`, a thread that runs twice shows.
#define STENCIL(name, ROWS, COLS, ROLE, GETS)                                                   \
    CTRL_KERNEL_PROTO(name, 1, GENERIC, 4, INVAL, int, rows, INVAL, int, cols, IN, HitTile_int, \
                      in, ROLE, HitTile_int, out);                                              \
    CTRL_KERNEL(name, GENERIC, int rows, int cols, KHitTile_int in, KHitTile_int out, {         \
        int i = threadId.x;                                                                     \
        int j = threadId.y;                                                                     \
        int sum = hit(in, i, j > 1 ? j - 2 : 0) + 3 * hit(in, i, j == COLS - 1 ? j : j + 1);    \
        if (i > 0 && i < ROWS - 1)                                                              \
            sum += hit(in, i - 1, j) + 5 * hit(in, i + 1, j);                                   \
        hit(out, i, j) GETS sum;                                                                \
    })
STENCIL(by_count, threadCount.x, threadCount.y, IO, +=);
STENCIL(by_card, hit_tileDimCard(in, 0), hit_tileDimCard(in, 1), IO, +=);
STENCIL(by_value, rows, cols, IO, +=);
STENCIL(in_laps, rows, cols, OUT, =);

CTRL_KERNEL_PROTO(add_next, 1, GENERIC, 2, IN, HitTile_uint8_t, in, IO, HitTile_uint8_t, out);
CTRL_KERNEL(add_next, GENERIC, KHitTile_uint8_t in, KHitTile_uint8_t out, {
    hit(out, threadId.x) += hit(in, threadId.x < threadCount.x - 1 ? threadId.x + 1 : 0);
});

CTRL_KERNEL_PROTO(shuffle, 1, GENERIC, 2, IN, HitTile_int, in, OUT, HitTile_int, out);
CTRL_KERNEL(shuffle, GENERIC, KHitTile_int in, KHitTile_int out, {
    int local[4];
    int value = hit(in, threadId.x);
    for (int k = 0; k < 4; k++)
        local[(k + value) & 3] = value + k;
    hit(out, threadId.x) = local[0];
});

CTRL_KERNEL_PROTO(count_inside, 1, GENERIC, 1, REDUCE_SUM, HitTile_int, total);
CTRL_KERNEL(count_inside, GENERIC, KHitTile_int total, {
    if (threadId.x > 0 && threadId.y < threadCount.y - 1 && threadId.z < threadCount.z - 1)
        ctrl_reduce(total, 1);
});

// Volumes that are updated go in bands, and the others in laps. The sum tells the order in which a
// column met its threads.
#define VOLUME(name, T, LOW, REACH, ROLE, GETS)                                             \
    CTRL_KERNEL_PROTO(name, 1, GENERIC, 3, IN, HitTile_int, in, ROLE, HitTile_int, out,     \
                      REDUCE_SUM, HitTile_float, sum);                                      \
    CTRL_KERNEL(name, GENERIC, KHitTile_int in, KHitTile_int out, KHitTile_float sum, {     \
        T i = threadId.x;                                                                   \
        T j = threadId.y;                                                                   \
        T k = threadId.z;                                                                   \
        int value = hit(in, i, j, k);                                                       \
        if (i > LOW && i < threadCount.x - REACH && j > LOW && j < threadCount.y - REACH && \
            k > LOW && k < threadCount.z - REACH)                                           \
            value = hit(in, i - REACH, j + REACH, k - REACH) +                              \
                    3 * hit(in, i + REACH, j - REACH, k + REACH);                           \
        hit(out, i, j, k) GETS value;                                                       \
        ctrl_reduce(sum, (float)(value * 401));                                             \
    })
VOLUME(near, int64_t, 0, 1, IO, +=);
VOLUME(far, int, 1, 2, IO, +=);
VOLUME(near_once, int, 0, 1, OUT, =);
VOLUME(far_once, int, 1, 2, OUT, =);

CTRL_KERNEL_PROTO(copy_next, 1, GENERIC, 4, IN, HitTile_uint8_t, in, OUT, HitTile_uint8_t, out,
                  REDUCE_SUM, HitTile_int, sum, REDUCE_SUM, HitTile_double, count);
CTRL_KERNEL(copy_next, GENERIC, KHitTile_uint8_t in, KHitTile_uint8_t out, KHitTile_int sum,
            KHitTile_double count, {
                int i = threadId.x;
                uint8_t next = hit(in, i < threadCount.x - 1 ? i + 1 : 0);
                hit(out, i) = next;
                ctrl_reduce(sum, next);
                ctrl_reduce(count, 1);
            });

// Each counts the visits of a thread in a way of its own, although its tile is OUT.
constexpr int most_visited = 80;
int visits[most_visited];
static int private_visits[most_visited];
static void visit(int i) {
    visits[i] += 1;
}
static int peek(HitTile_int tile, int i) {
    return hit(tile, i);
}
#define VISITOR(name, KIND, COUNT)                              \
    CTRL_KERNEL_PROTO(name, 1, KIND, 1, OUT, HitTile_int, out); \
    CTRL_KERNEL(name, KIND, KHitTile_int out, {                 \
        int i = threadId.x;                                     \
        if (i < threadCount.x)                                  \
            hit(out, i) COUNT;                                  \
    })
VISITOR(adds, GENERIC, += 1);
VISITOR(reads, GENERIC, = hit(out, i) + 1);
VISITOR(gets, GENERIC, = hitGet(out, i) + 1);
VISITOR(points, GENERIC, = hit_tileData(out)[i] + 1);
VISITOR(passes, GENERIC, = peek(out, i) + 1);
VISITOR(calls, GENERIC, = (visit(i), visits[i]));
VISITOR(atomic, GENERIC, = __atomic_add_fetch(visits + i, 1, __ATOMIC_RELAXED));
VISITOR(steps, GENERIC, = ++private_visits[i]);
VISITOR(assigns, CPU, = private_visits[i] = private_visits[i] + 1);

#define FOUR (hit(in, i, j - 1) + hit(in, i, j) + hit(in, i, j + 1) + hit(in, i, j + 2))
CTRL_KERNEL_PROTO(crowded, 1, GENERIC, 4, INVAL, int, rows, INVAL, int, cols, IN, HitTile_int, in,
                  IO, HitTile_int, out);
CTRL_KERNEL(crowded, GENERIC, int rows, int cols, KHitTile_int in, KHitTile_int out, {
    int i = threadId.x;
    int j = threadId.y;
    hit(out, i, j) += j > 0 && j < cols - 2 ? FOUR + FOUR + FOUR + FOUR : 0;
});

// Its wide index lets gcc mask the ends of a row, and each value picks between copies of the loop.
#define WITH_MODE(name, T, TEST)                                                                 \
    CTRL_KERNEL_PROTO(name, 1, GENERIC, 3, INVAL, T, mode, IN, HitTile_int, in, IO, HitTile_int, \
                      out);                                                                      \
    CTRL_KERNEL(name, GENERIC, T mode, KHitTile_int in, KHitTile_int out, {                      \
        int64_t i = threadId.x;                                                                  \
        int next = hit(in, i < threadCount.x - 1 ? i + 1 : 0);                                   \
        int term = TEST ? -next : next;                                                          \
        hit(out, i) += term;                                                                     \
    })
WITH_MODE(by_sign, int64_t, mode < 0);
WITH_MODE(by_flag, bool, mode);

namespace {

struct Grid {
    int rows, cols;
    std::vector<int> values = std::vector<int>(size_t(rows) * cols);

    int &at(int64_t i, int64_t j) { return values.at(i * cols + j); }
    HitTile_int tile() {
        HitTile_int tile{};
        tile.data = values.data();
        tile.view.card[0] = rows;
        tile.view.card[1] = tile.view.stride[0] = cols;
        tile.view.stride[3] = 1;
        return tile;
    }
};

Grid numbered(int rows, int cols) {
    Grid grid{rows, cols};
    std::iota(grid.values.begin(), grid.values.end(), 1);
    return grid;
}

// `border` is where the kernel believes that the grid ends.
void expect_stencil(const CtrlImplementation &kernel, Grid in, const CtrlBlock &block,
                    CtrlIndex border) {
    Grid out{in.rows, in.cols}, expected = out;
    for (int64_t i = block.begin.x; i < block.end.x; i++)
        for (int64_t j = block.begin.y; j < block.end.y; j++) {
            expected.at(i, j) =
                in.at(i, j > 1 ? j - 2 : 0) + 3 * in.at(i, j == border.y - 1 ? j : j + 1);
            if (i > 0 && i < border.x - 1)
                expected.at(i, j) += in.at(i - 1, j) + 5 * in.at(i + 1, j);
        }
    // The kernels' arguments are laid out alike.
    const CtrlArguments_by_value arguments = {int(border.x), int(border.y), in.tile(), out.tile(),
                                              0};
    kernel.run(&arguments, &block);
    ASSERT_EQ(out.values, expected.values)
        << "columns " << block.begin.y << " to " << block.end.y << " of " << block.threads.count.y;
}

TEST(CpuLoop, EveryCutOfARowRunsEachThreadOnce) {
    for (const CtrlImplementation *kernel :
         {&ctrl_kernel_by_count_GENERIC, &ctrl_kernel_by_card_GENERIC,
          &ctrl_kernel_by_value_GENERIC, &ctrl_kernel_in_laps_GENERIC})
        for (const int cols : {1, 2, 3, 4, 5, 6, 70, 72})
            for (int begin = 0; begin <= cols; begin++)
                for (int end = begin; end <= cols; end++) {
                    const Ctrl_Thread threads = Ctrl_Threads(4, cols);
                    ASSERT_NO_FATAL_FAILURE(expect_stencil(
                        *kernel, numbered(4, cols),
                        {threads, {begin % 2, begin, 0}, {4, end, 1}, true, true}, threads.count));
                }
}

TEST(CpuLoop, EveryAlignmentOfALongRowRunsEachThreadOnceInEitherMode) {
    constexpr int width = 330;
    Grid in = numbered(1, width);
    for (int begin = 0; begin <= 35; begin++)
        for (const int end : {begin + 1, begin + 17, 290 + begin, width}) {
            const CtrlBlock block = {Ctrl_Threads(width), {begin, 0, 0}, {end, 1, 1}, true, true};
            for (const int sign : {-1, 1}) {
                Grid out{1, width}, expected = out;
                for (int i = begin; i < end; i++)
                    expected.at(0, i) = 2 * sign * in.at(0, (i + 1) % width);
                const CtrlArguments_by_sign with_sign = {sign, in.tile(), out.tile(), 0};
                const CtrlArguments_by_flag with_flag = {sign < 0, in.tile(), out.tile(), 0};
                ctrl_kernel_by_sign_GENERIC.run(&with_sign, &block);
                ctrl_kernel_by_flag_GENERIC.run(&with_flag, &block);
                ASSERT_EQ(out.values, expected.values) << "columns " << begin << " to " << end;
            }
        }
}

void expect_volume(const CtrlImplementation &kernel, int reach, const CtrlBlock &block) {
    const auto [planes, rows, cols] = block.threads.count;
    Grid in = numbered(planes * rows, cols), out{in.rows, in.cols}, expected = out;
    std::vector<float> sums(cols), expected_sums(cols);
    const auto inside = [&](int64_t at, int64_t count) {
        return at >= reach && at < count - reach;
    };
    for (int64_t i = block.begin.x; i < block.end.x; i++)
        for (int64_t j = block.begin.y; j < block.end.y; j++)
            for (int64_t k = block.begin.z; k < block.end.z; k++) {
                const int64_t row = i * rows + j, across = reach * (rows - 1);
                expected.at(row, k) =
                    inside(i, planes) && inside(j, rows) && inside(k, cols)
                        ? in.at(row - across, k - reach) + 3 * in.at(row + across, k + reach)
                        : in.at(row, k);
                expected_sums[k - block.begin.z] += float(expected.at(row, k) * 401);
            }
    CtrlArguments_near arguments = {in.tile(), out.tile(), {}, 0};
    arguments.sum.data = sums.data();
    for (HitTile_int *tile : {&arguments.in, &arguments.out}) {
        tile->view.stride[0] = rows * cols;
        tile->view.stride[1] = cols;
    }
    kernel.run(&arguments, &block);
    ASSERT_EQ(out.values, expected.values);
    ASSERT_EQ(sums, expected_sums);
}

TEST(CpuLoop, EveryBlockOfAVolumeRunsEachThreadOnceAndEachColumnInOrder) {
    std::mt19937 random(1);
    const auto up_to = [&](int64_t most) { return int64_t(random() % (most + 1)); };
    for (int trial = 0; trial < 1500; trial++) {
        // Some have several bands to a plane, and some a row longer than a band.
        const Ctrl_Thread threads = trial % 100 == 0 ? Ctrl_Threads(5, 6, 4200)
                                    : trial % 100 == 1
                                        ? Ctrl_Threads(5, 150, 70 + up_to(16))
                                        : Ctrl_Threads(1 + up_to(6), 1 + up_to(7), 1 + up_to(80));
        CtrlBlock block = {threads, {0, 0, 0}, threads.count, true, true};
        for (const auto d : {&CtrlIndex::x, &CtrlIndex::y, &CtrlIndex::z}) {
            block.begin.*d = up_to(1) * up_to(block.end.*d);
            block.end.*d -= up_to(1) * up_to(block.end.*d - block.begin.*d);
        }
        SCOPED_TRACE(trial);
        ASSERT_NO_FATAL_FAILURE(expect_volume(ctrl_kernel_near_GENERIC, 1, block));
        ASSERT_NO_FATAL_FAILURE(expect_volume(ctrl_kernel_far_GENERIC, 2, block));
        ASSERT_NO_FATAL_FAILURE(expect_volume(ctrl_kernel_near_once_GENERIC, 1, block));
        ASSERT_NO_FATAL_FAILURE(expect_volume(ctrl_kernel_far_once_GENERIC, 2, block));
    }
}

TEST(CpuLoop, ACrowdedBodyRunsEachThreadOnceWithItsBorderRightOrWrong) {
    constexpr int rows = 90;
    for (int cols = 40; cols < 60; cols++)
        for (const int border : {cols, cols - 7}) {
            Grid in = numbered(rows, cols), out{rows, cols}, expected = out;
            for (int i = 0; i < rows; i++)
                for (int j = 1; j < border - 2; j++)
                    for (int k = -1; k <= 2; k++)
                        expected.at(i, j) += 4 * in.at(i, j + k);
            const Ctrl_Thread threads = Ctrl_Threads(rows, cols);
            const CtrlArguments_crowded arguments = {rows, border, in.tile(), out.tile(), 0};
            const CtrlBlock block = {threads, {0, 0, 0}, threads.count, true, true};
            ctrl_kernel_crowded_GENERIC.run(&arguments, &block);
            ASSERT_EQ(out.values, expected.values) << border << " of " << cols;
        }
}

TEST(CpuLoop, RowsOfBytesOfEveryLengthRunEachThreadOnce) {
    for (int width = 1; width <= 200; width++) {
        std::vector<uint8_t> in(width), out(width);
        std::iota(in.begin(), in.end(), 1);
        CtrlArguments_add_next arguments{};
        arguments.in.data = in.data();
        arguments.out.data = out.data();
        arguments.in.view.stride[3] = arguments.out.view.stride[3] = 1;
        const CtrlBlock block = {Ctrl_Threads(width), {0, 0, 0}, {width, 1, 1}, true, true};
        ctrl_kernel_add_next_GENERIC.run(&arguments, &block);
        std::rotate(in.begin(), in.begin() + 1, in.end());
        ASSERT_EQ(out, in);
    }
}

TEST(CpuLoop, LapsOverBytesCountEachThreadOnceAndStayInsideTheBlock) {
    for (const int width : {3, 35, 36, 37, 96, 128, 300})
        for (int begin = 0; begin < std::min(width, 40); begin++)
            for (const int end :
                 {width, std::min(width, begin + 32), std::min(width, begin + 70)}) {
                std::vector<uint8_t> in(width), out(width), expected(width);
                std::iota(in.begin(), in.end(), 1);
                std::vector<int> sums(end - begin);
                std::vector<double> counts(end - begin);
                CtrlArguments_copy_next arguments{};
                arguments.in.data = in.data();
                arguments.out.data = out.data();
                arguments.sum.data = sums.data();
                arguments.count.data = counts.data();
                arguments.in.view.stride[3] = arguments.out.view.stride[3] = 1;
                const CtrlBlock block = {
                    Ctrl_Threads(width), {begin, 0, 0}, {end, 1, 1}, true, true};
                ctrl_kernel_copy_next_GENERIC.run(&arguments, &block);
                for (int i = begin; i < end; i++)
                    expected[i] = in[(i + 1) % width];
                SCOPED_TRACE(testing::Message() << begin << " to " << end << " of " << width);
                ASSERT_EQ(out, expected);
                ASSERT_EQ(sums, std::vector<int>(expected.begin() + begin, expected.begin() + end));
                ASSERT_EQ(counts, std::vector<double>(end - begin, 1));
            }
}

TEST(CpuLoop, AThreadWhoseSecondRunWouldShowRunsOnce) {
    for (const CtrlImplementation *kernel :
         {&ctrl_kernel_adds_GENERIC, &ctrl_kernel_reads_GENERIC, &ctrl_kernel_gets_GENERIC,
          &ctrl_kernel_points_GENERIC, &ctrl_kernel_passes_GENERIC, &ctrl_kernel_calls_GENERIC,
          &ctrl_kernel_atomic_GENERIC, &ctrl_kernel_steps_GENERIC, &ctrl_kernel_assigns_CPU})
        for (int width = 60; width <= most_visited; width++) {
            for (int i = 0; i < most_visited; i++)
                visits[i] = private_visits[i] = 0;
            Grid out{1, width};
            const CtrlArguments_adds arguments = {out.tile(), 0};
            const CtrlBlock block = {Ctrl_Threads(width), {0, 0, 0}, {width, 1, 1}, true, true};
            kernel->run(&arguments, &block);
            ASSERT_EQ(out.values, std::vector<int>(width, 1)) << "line " << kernel->site.line;
        }
}

TEST(CpuLoop, ABorderThatIsNotTheSpacesStaysWhereItIs) {
    const Ctrl_Thread threads = Ctrl_Threads(5, 60);
    const CtrlBlock block = {threads, {0, 0, 0}, threads.count, true, true};
    expect_stencil(ctrl_kernel_by_card_GENERIC, numbered(7, 60), block, {7, 60, 1});
    expect_stencil(ctrl_kernel_by_card_GENERIC, numbered(5, 70), block, {5, 70, 1});
    expect_stencil(ctrl_kernel_by_value_GENERIC, numbered(5, 70), block, {3, 60, 1});
    expect_stencil(ctrl_kernel_by_value_GENERIC, numbered(5, 70), block, {5, 30, 1});
    expect_stencil(ctrl_kernel_in_laps_GENERIC, numbered(5, 70), block, {5, 30, 1});
}

TEST(CpuLoop, ASpaceOfAnotherRankThanTheBodyReads) {
    const Ctrl_Thread column = Ctrl_Threads(6), slab = Ctrl_Threads(6, 40, 1);
    expect_stencil(ctrl_kernel_by_count_GENERIC, numbered(6, 1),
                   {column, {0, 0, 0}, column.count, true, true}, column.count);
    expect_stencil(ctrl_kernel_by_count_GENERIC, numbered(6, 40),
                   {slab, {0, 0, 0}, slab.count, true, true}, slab.count);
}

TEST(CpuLoop, ALocalArrayIsEachThreadsOwnAlsoInPlace) {
    const Ctrl_Thread threads = Ctrl_Threads(300);
    for (const bool distinct : {true, false}) {
        Grid in = numbered(300, 1), other{300, 1};
        Grid &out = distinct ? other : in;
        const CtrlArguments_shuffle arguments = {in.tile(), out.tile(), 0};
        const CtrlBlock block = {threads, {0, 0, 0}, threads.count, true, distinct};
        ctrl_kernel_shuffle_GENERIC.run(&arguments, &block);
        for (int i = 0; i < 300; i++)
            ASSERT_EQ(out.at(i, 0), (i + 4) / 4 * 4) << i;
    }
}

TEST(CpuLoop, EachColumnOfABlockHasItsOwnAccumulator) {
    Grid sums{1, 42};
    const CtrlArguments_count_inside arguments = {sums.tile(), 0};
    const CtrlBlock block = {Ctrl_Threads(4, 5, 50), {0, 0, 10}, {4, 5, 50}, true, true};
    ctrl_kernel_count_inside_GENERIC.run(&arguments, &block);
    std::vector<int> expected(42);
    std::fill_n(expected.begin(), 39, 3 * 4);
    EXPECT_EQ(sums.values, expected);
}

} // namespace
