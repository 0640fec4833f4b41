// Conversions, and kernels from text.
#include "dynamic/support.hpp"
#ifdef CTRL_HAS_NVRTC
#include "cuda/kernel_source.hpp"
#include "cuda/nvrtc.hpp"
#endif

#include <numeric>
#include <random>

namespace ctrl::test {
namespace {

using Convert = Returning;
using Text = Returning;

template <class To, class From>
CtrlStatus convert_one(From value, To &result, unsigned from_flags = 0, unsigned to_flags = 0) {
    const CtrlArray to = ctrl_array(&result, type_of<To>(), 0, nullptr, to_flags);
    const CtrlArray from = ctrl_array(&value, type_of<From>(), 0, nullptr, from_flags);
    return ctrl_convert({}, "it", &to, &from);
}

// A long double holds every value of every type.
template <class From, class... Tos>
void check_edges() {
    std::vector<long double> edges{0, 0.5, 0.1, 1e300L, INFINITY, NAN};
    for (const int power : {0, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64})
        for (const int step : {-1, 0, 1})
            edges.insert(edges.end(), {ldexpl(1, power) + step, -ldexpl(1, power) + step});
    const auto holds = []<class T>(T, long double value) {
        using Limits = std::numeric_limits<T>;
        if (!std::isfinite(value))
            return Limits::has_infinity;
        return value >= Limits::lowest() && value <= Limits::max() &&
               static_cast<T>(value) == value;
    };
    const auto check = [&]<class To>(To result, From value) {
        const bool rounds =
            std::is_floating_point_v<From> && std::is_same_v<To, float> && fabsl(value) < 1e38;
        const bool converted = convert_one(value, result) == CTRL_OK;
        EXPECT_EQ(converted, rounds || holds(To{}, value))
            << +value << " to " << type_of<To>()->name;
        EXPECT_TRUE(!converted || std::isnan(value) || result == static_cast<To>(value));

        // The same among others, where the loops are vectorised.
        constexpr int64_t count = 67, place = 13;
        std::array<From, count> values{};
        std::array<To, count> results{};
        values[place] = value;
        const CtrlArray to = ctrl_array(results.data(), type_of<To>(), 1, &count, 0);
        const CtrlArray from = ctrl_array(values.data(), type_of<From>(), 1, &count, 0);
        EXPECT_EQ(ctrl_convert({}, "it", &to, &from) == CTRL_OK, converted);
        EXPECT_TRUE(!converted || std::isnan(value) || results[place] == result);
    };
    for (const long double edge : edges)
        if (holds(From{}, edge) || std::is_same_v<From, double>)
            (check(Tos{}, static_cast<From>(edge)), ...);
}

template <class... Types>
void check_all_pairs() {
    (check_edges<Types, Types...>(), ...);
}

TEST_F(Convert, KeepsEveryValueOrRefusesIt) {
    check_all_pairs<bool, int8_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, float, double>();
}

TEST_F(Convert, PairsElementsInAnyOrder) {
    std::mt19937 random(7);
    for (int round = 0; round < 200; round++) {
        std::vector<int64_t> shape(random() % 4 + 1);
        for (int64_t &extent : shape)
            extent = random() % 5 + 1;
        if (round < 4)
            shape = {601, 517}; // on all cores
        else if (round < 60)
            shape[round / 2 % shape.size()] += random() % 300;
        const int64_t count = std::reduce(shape.begin(), shape.end(), 1L, std::multiplies());
        std::vector<double> source(2 * count);
        std::iota(source.begin(), source.end(), 0);
        CtrlArray from = array_of(source, shape, round % 2 ? CTRL_ARRAY_COLUMN_MAJOR : 0);
        for (int64_t &stride : from.stride)
            stride *= round % 3 == 0 ? -2 : 1;
        from.data = round % 3 == 0 ? &source.back() : &source.front();

        const auto check = [&]<class To>(std::vector<To> result) {
            const CtrlArray to = array_of(result, round % 5 ? shape : std::vector{count, 1L});
            ASSERT_DONE(ctrl_convert({}, "it", &to, &from));
            for (int64_t i = 0; i < count; i++) {
                const double *at = static_cast<double *>(from.data);
                for (int64_t d = from.rank - 1, rest = i; d >= 0; rest /= shape[d--])
                    at += rest % shape[d] * from.stride[d] / 8;
                ASSERT_EQ(result[i], *at) << "round " << round << ", element " << i;
            }
        };
        round % 4 < 2 ? check(std::vector<int>(count)) : check(std::vector<double>(count));
    }
}

TEST_F(Convert, TurnsElementsOfEverySize) {
    const auto check = []<class T>(T, int64_t rows, int64_t columns) {
        std::vector<T> source(rows * columns), result(source.size());
        std::ranges::generate(source, std::mt19937_64(3));
        const CtrlArray from = array_of(source, {rows, columns}, CTRL_ARRAY_COLUMN_MAJOR);
        const CtrlArray to = array_of(result, {rows, columns});
        ASSERT_DONE(ctrl_convert({}, "it", &to, &from));
        for (int64_t i = 0; i < rows * columns; i++)
            ASSERT_EQ(result[i], source[i % columns * rows + i / columns])
                << sizeof(T) << ", " << i;
    };
    for (const auto &[rows, columns] : {std::pair{16, 16}, {17, 31}, {67, 129}, {151, 275}}) {
        check(uint8_t{}, rows, columns);
        check(uint16_t{}, rows, columns);
        check(uint32_t{}, rows, columns);
        check(uint64_t{}, rows, columns);
    }
}

TEST_F(Convert, NamesWhatIsWrong) {
    const std::vector<double> source{1, 2, 3, 4.5, 5, 6};
    const std::vector<int> result(6);
    const auto convert = [](CtrlArray to, CtrlArray from) {
        return ctrl_convert({}, "argument 'a'", &to, &from);
    };
    EXPECT_REFUSED(convert(array_of(result), array_of(source, {2, 3})),
                   "argument 'a': element [1, 0] is 4.5, which int32_t cannot hold");
    EXPECT_REFUSED(
        convert(array_of(result),
                array_of(source, {2, 3}, CTRL_ARRAY_COLUMN_MAJOR | CTRL_ARRAY_ONE_BASED)),
        "element [2, 2] is 4.5");
    EXPECT_REFUSED(convert(array_of(result, {3, 2}), array_of(source, {2, 3})),
                   "it has 2 x 3 elements, and must have 3 x 2");
    EXPECT_REFUSED(convert(array_of(result), array_of(source, {1, 1, 1, 2, 3})), "5 dimensions");
    int whole = 0;
    float real = 0;
    EXPECT_REFUSED(convert_one(INT32_MIN, whole, CTRL_ARRAY_HAS_NA), "it is NA");
    EXPECT_REFUSED(convert_one(INT32_MIN, whole, 0, CTRL_ARRAY_HAS_NA), "would read as NA");
    EXPECT_DONE(convert_one(INT32_MIN, real, CTRL_ARRAY_HAS_NA));
    EXPECT_TRUE(std::isnan(real));
}

template <class T>
CtrlArgument wrap(std::vector<T> &values, HitShape shape, const CtrlType *type = type_of<T>()) {
    return {type, nullptr, ctrl_tile_wrap({}, type, values.data(), shape)};
}

template <class T>
CtrlArgument value(const T &given) {
    return {type_of<T>(), &given, {}};
}

CtrlStatus launch(PCtrl ctrl, const CtrlPrototype *kernel,
                  const std::vector<CtrlArgument> &arguments) {
    const CtrlStatus status =
        ctrl_launch_with({}, ctrl, kernel, nullptr, arguments.data(), std::ssize(arguments));
    for (const CtrlArgument &argument : arguments)
        if (!argument.value)
            ctrl_free({}, ctrl, &argument.tile, 1);
    return status;
}

const CtrlPrototype *shift() {
    return ctrl_define_generic(
        {}, "shift(short by, in Point p BLOCK, IN int w, out float b BLOCK, REDUCE_SUM long total)",
        "#include <stdio.h>\r\n#define TWICE(v) (2 * (v)) // a comment\r\n"
        "typedef struct { char tag; double x; } Point;\n"
        "static inline float weigh(HitTile_int w, Point p) {\n return hit(w, p.tag) * p.x; }",
        "const int64_t i = threadId.x, j = threadId.y;\n#pragma unroll\n"
        "for (int k = 0; k < 2; k++)\n  hit(b, i, j) = weigh(w, hit(p, i, j)) + TWICE(by) + (M_PI "
        "> 3);\n"
        "ctrl_reduce(total, abs(by) - 5);");
}

// Reverses each four elements. A GPU does it through its group's memory.
const CtrlPrototype *reverse() {
    const std::array<CtrlKernelBody, 2> bodies{
        {{CTRL_KIND_GENERIC, {"hit(b, threadId.x) = hit(a, threadId.x ^ 3);", {}}},
         {CTRL_KIND_GPU,
          {"CTRL_LOCAL bool room[4];\nroom[localId.x] = hit(a, threadId.x);\nctrl_barrier();\n"
           "hit(b, threadId.x) = room[3 - localId.x];",
           {}}}}};
    return ctrl_define({}, "reverse(IN bool a, OUT unsigned char b) GROUP(4)", nullptr,
                       bodies.data(), 2);
}

#ifdef CTRL_HAS_NVRTC
TEST_F(Text, CompilesForCuda) {
    for (const CtrlPrototype *kernel : {shift(), reverse()}) {
        ASSERT_DONE(kernel);
        const cuda::KernelSource source(*kernel,
                                        *kernel->implementations[kernel->implementation_count - 1]);
        EXPECT_THAT(cuda::compile(source.text(source.likely_variant()), 90),
                    testing::HasSubstr(source.entry_name(cuda::Entry::main)));
    }
}
#endif

TEST_F(Text, RunsOnEveryDevice) {
    struct Point {
        char tag;
        double x;
    };
    const CtrlPrototype *kernel = shift();
    ASSERT_DONE(kernel);
    EXPECT_EQ(kernel->parameters[1].type.size, sizeof(Point));
    for (const std::string &device : devices_under_test()) {
        SCOPED_TRACE(device);
        PCtrl ctrl = Ctrl_Open(device.c_str(), CTRL_POLICY_ASYNC);
        std::vector<Point> points{{0, 1}, {1, 2}, {0, 3}, {1, 4}, {0, 5}, {1, 6}};
        std::vector<int> weights{10, 100};
        std::vector<float> result(6);
        std::vector<int64_t> total(1);
        EXPECT_DONE(
            launch(ctrl, kernel,
                   {value(3.0), wrap(points, hitNewShapeSize(2, 3), &kernel->parameters[1].type),
                    wrap(weights, hitNewShapeSize(2)), wrap(result, hitNewShapeSize(2, 3)),
                    wrap(total, hitNewShapeSize(1))}));
        EXPECT_THAT(result, testing::ElementsAre(17, 207, 37, 407, 57, 607));
        EXPECT_EQ(total[0], -12);
        std::vector<uint8_t> flags{1, 1, 0, 0, 1, 0, 0, 0}, reversed(8);
        EXPECT_DONE(launch(ctrl, reverse(),
                           {wrap(flags, hitNewShapeSize(8), type_of<bool>()),
                            wrap(reversed, hitNewShapeSize(8))}));
        EXPECT_THAT(reversed, testing::ElementsAre(0, 0, 1, 1, 0, 0, 0, 1));
        EXPECT_DONE(Ctrl_Destroy(ctrl));
    }
}

TEST_F(Text, ChecksArguments) {
    const auto define = [] {
        return ctrl_define_generic({}, "scale(int w, IN float a, OUT float b)", nullptr,
                                   "hit(b, threadId.x) = w * hit(a, threadId.x);");
    };
    const CtrlPrototype *kernel = define();
    ASSERT_DONE(kernel);
    EXPECT_EQ(define(), kernel);
    PCtrl ctrl = Ctrl_Open("cpu", CTRL_POLICY_SYNC);
    std::vector<float> a{1, 2, 3, 4}, b(4);
    std::vector<double> doubles(4);
    const HitShape square = hitNewShapeSize(2, 2);
    EXPECT_DONE(launch(ctrl, kernel, {value(2), wrap(a, square), wrap(b, square)}));
    EXPECT_THAT(b, testing::ElementsAre(2, 4, 6, 8));
    EXPECT_REFUSED(launch(ctrl, kernel, {value(2)}), "it takes 3 arguments (w, a, b)");
    EXPECT_REFUSED(launch(ctrl, kernel, {value(2.5), wrap(a, square), wrap(b, square)}),
                   "argument 'w': it is 2.5");
    EXPECT_REFUSED(launch(ctrl, kernel, {value(2), wrap(doubles, square), wrap(b, square)}),
                   "argument 'a': its elements are double, and must be float");
    EXPECT_REFUSED(launch(ctrl, kernel, {value(2), wrap(a, hitNewShapeSize(3)), wrap(b, square)}),
                   "argument 'a': it has 3 elements");
    std::vector<float> wide(6), tall(6);
    EXPECT_REFUSED(
        launch(ctrl, kernel,
               {value(2), wrap(wide, hitNewShapeSize(2, 3)), wrap(tall, hitNewShapeSize(3, 2))}),
        "argument 'a': it has 2 x 3 elements, and must have 3 x 2");
    EXPECT_DONE(Ctrl_Destroy(ctrl));
}

TEST_F(Text, NamesTheUsersLines) {
    const auto define = [](const char *signature, const char *body, const char *declarations = "") {
        const CtrlKernelBody generic{CTRL_KIND_GENERIC, {body, {"my \"script\"; $(x).py", 10}}};
        const CtrlText text{declarations, {}};
        return ctrl_define({}, signature, &text, &generic, 1);
    };
    EXPECT_REFUSED(define("k(OUT int a)", "/* one\ntwo */ bool b = true;\nhit(a, 0) = nothing;"),
                   "my \"script\"; $(x).py:12: error");
    EXPECT_REFUSED(define("k()", "", "\nint f(void) {\n return g(); }"), "<declarations of k>:3");
    EXPECT_REFUSED(define("k()", "\nif (1) {"), ".py:11: this '{' is never closed");
    EXPECT_REFUSED(define("k(IN int a)", "\nhit(a, 0) += 1;"),
                   ".py:11: it writes 'a', which is IN");
    EXPECT_REFUSED(define("k(IN flaot a)", ""), "the type of 'a', flaot, is neither");
    EXPECT_REFUSED(define("k(float *a)", ""), "an array is a role");
    EXPECT_REFUSED(define("k(INOUT float a)", ""), "'INOUT float a'");
    EXPECT_REFUSED(define("k(int a, IN int a)", ""), "two parameters are named 'a'");
    EXPECT_REFUSED(define("k(int a) GROUP(0)", ""), "a whole number from 1");
    EXPECT_REFUSED(define("k(int a", ""), "has ended where it needs a comma");
}

} // namespace
} // namespace ctrl::test
