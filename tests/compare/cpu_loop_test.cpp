// The optimised CPU loop nests, on every way that a block can meet the margins of its space, and
// with the guesses that they make of a body both right and wrong.
#include <ctrl/ctrl.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <vector>

Ctrl_NewType(int);
Ctrl_NewType(uint8_t);

// Each adds to `out`, so a thread that runs twice or never shows.
#define STENCIL(name, ROWS, COLS)                                                               \
    CTRL_KERNEL_PROTO(name, 1, GENERIC, 4, INVAL, int, rows, INVAL, int, cols, IN, HitTile_int, \
                      in, IO, HitTile_int, out);                                                \
    CTRL_KERNEL(name, GENERIC, int rows, int cols, KHitTile_int in, KHitTile_int out, {         \
        int i = threadId.x;                                                                     \
        int j = threadId.y;                                                                     \
        int sum = hit(in, i, j > 1 ? j - 2 : 0) + 3 * hit(in, i, j == COLS - 1 ? j : j + 1);    \
        if (i > 0 && i < ROWS - 1)                                                              \
            sum += hit(in, i - 1, j) + 5 * hit(in, i + 1, j);                                   \
        hit(out, i, j) += sum;                                                                  \
    })
STENCIL(by_count, threadCount.x, threadCount.y);
STENCIL(by_card, hit_tileDimCard(in, 0), hit_tileDimCard(in, 1));
STENCIL(by_value, rows, cols);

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
    // The three kernels' arguments are laid out alike.
    const CtrlArguments_by_value arguments = {int(border.x), int(border.y), in.tile(), out.tile(),
                                              0};
    kernel.run(&arguments, &block);
    ASSERT_EQ(out.values, expected.values)
        << "columns " << block.begin.y << " to " << block.end.y << " of " << block.threads.count.y;
}

TEST(CpuLoop, EveryCutOfARowRunsEachThreadOnce) {
    for (const CtrlImplementation *kernel :
         {&ctrl_kernel_by_count_GENERIC, &ctrl_kernel_by_card_GENERIC,
          &ctrl_kernel_by_value_GENERIC})
        for (const int cols : {1, 2, 3, 4, 5, 6, 70})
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

TEST(CpuLoop, ABorderThatIsNotTheSpacesStaysWhereItIs) {
    const Ctrl_Thread threads = Ctrl_Threads(5, 60);
    const CtrlBlock block = {threads, {0, 0, 0}, threads.count, true, true};
    expect_stencil(ctrl_kernel_by_card_GENERIC, numbered(7, 60), block, {7, 60, 1});
    expect_stencil(ctrl_kernel_by_card_GENERIC, numbered(5, 70), block, {5, 70, 1});
    expect_stencil(ctrl_kernel_by_value_GENERIC, numbered(5, 70), block, {3, 60, 1});
    expect_stencil(ctrl_kernel_by_value_GENERIC, numbered(5, 70), block, {5, 30, 1});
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
