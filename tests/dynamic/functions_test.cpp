// Descriptions, and the C++ header.
#include "dynamic/support.hpp"
#include "support/paths.hpp"

#include <ctrl/ctrl.hpp>

#include <fstream>
#include <numeric>
#include <random>
#include <thread>

namespace ctrl::test {
namespace {

namespace fs = std::filesystem;
using Function = std::unique_ptr<CtrlFunction, void (*)(CtrlFunction *)>;

class Described : public Returning {
  protected:
    void SetUp() override {
        Returning::SetUp();
        fs::create_directory(folder_);
        for (const std::string &device : devices_under_test())
            if (device.starts_with("opencl:") || device.starts_with("fpga:"))
                devices_.push_back(device);
        if (devices_.empty())
            GTEST_SKIP() << "there is no OpenCL device or FPGA";
    }
    void TearDown() override {
        fs::remove_all(folder_);
        Returning::TearDown();
    }

    std::string write(const char *name, const std::string &text) const {
        std::ofstream(folder_ / name) << text;
        return folder_ / name;
    }

    static Function open(const std::string &file, const std::string &device) {
        const CtrlDescription *description = ctrl_description_read({}, file.c_str());
        return {description ? ctrl_function_open({}, description, device.c_str()) : nullptr,
                ctrl_function_close};
    }

    static CtrlStatus call(const Function &function, const std::vector<CtrlArray> &inputs,
                           const std::vector<CtrlArray> &outputs, CtrlCallTimes *times = nullptr) {
        return ctrl_invoke({}, function.get(), inputs.data(), std::ssize(inputs), outputs.data(),
                           std::ssize(outputs), times);
    }

    const fs::path folder_ =
        fs::temp_directory_path() / ("ctrl-described-" + std::to_string(getpid()));
    const fs::path examples_ = program_folder() / BIN_TO_DESCRIPTIONS;
    std::vector<std::string> devices_;
};

TEST_F(Described, TheExamplesGiveTheRightAnswers) {
    if (!fs::exists(examples_))
        GTEST_SKIP() << "the examples are not built";
    std::mt19937 random(3);
    std::vector<double> a(256), b(256), c(256), expected(256);
    for (auto *matrix : {&a, &b})
        std::ranges::generate(*matrix, [&] { return int(random() % 2001) - 1000; });
    for (int i = 0; i < 16 * 16 * 16; i++)
        expected[i % 256] += a[i / 256 * 16 + i % 16] * b[i % 256 / 16 * 16 + i / 256];
    std::vector<float> x(10000), variance(1);
    std::iota(x.begin(), x.end(), 1e6F);
    const auto matrix = [](const auto &values) {
        return array_of(values, {16, 16}, CTRL_ARRAY_COLUMN_MAJOR);
    };

    for (const std::string &device : devices_) {
        SCOPED_TRACE(device);
        const Function product = open(examples_ / "mmult.json", device);
        ASSERT_DONE(product.get());
        const Function spread = open(examples_ / "variance.json", device);
        ASSERT_DONE(spread.get());
        EXPECT_REFUSED(call(product, {matrix(a)}, {matrix(c)}), "it takes 2 inputs (a, b)");
        EXPECT_REFUSED(call(product, {matrix(a), array_of(x)}, {matrix(c)}),
                       "input 'b': it has 10000 elements, and must have 256");
        for (int round = 0; round < 2; round++) {
            c.assign(256, 0);
            EXPECT_DONE(call(product, {matrix(a), matrix(b)}, {matrix(c)}));
            EXPECT_EQ(c, expected);
            EXPECT_DONE(call(spread, {array_of(x)}, {array_of(variance)}));
            EXPECT_NEAR(variance[0], 10000.0 * 10001 / 12, 50);
        }
    }
}

TEST_F(Described, AutoIsTheSameInAnyLetterCase) {
    if (!fs::exists(examples_))
        GTEST_SKIP() << "the examples are not built";
    const Function plain = open(examples_ / "mmult.json", "auto");
    ASSERT_DONE(plain.get());
    const Function capital = open(examples_ / "mmult.json", " Auto");
    ASSERT_DONE(capital.get());
    EXPECT_STREQ(Ctrl_Device(ctrl_function_controller(capital.get())).name,
                 Ctrl_Device(ctrl_function_controller(plain.get())).name);
}

TEST_F(Described, LargeArraysScalarsAndUpdatesInPlace) {
    write("twice.h", "#define TWICE(v) (2 * (v))\n");
    write("k.cl", R"(#include "twice.h"
        __kernel void k(__global float *y, short n, __global const float *a, __global const float *b,
                        __global float *c) {
            const size_t i = get_global_id(1) * 512 + get_global_id(0);
            y[i] += TWICE(a[i]);
            if (get_global_id(0) < n) c[i] = a[i] + b[i];
        })");
    const auto port = [](const std::string &name, int position) {
        return R"({"type": "array", "class": "float", "shape": [256, 512], "name": ")" + name +
               R"(", "position": )" + std::to_string(position) + "}";
    };
    const std::string file =
        write("k.json", R"({"kernel_name": "k", "source": "k.cl", "threads": [256, 512],
        "group": [2, 32], "board": ["other"], "xclbin": ["absent.xclbin"], "num_iterations": 3, "inputs": [
        {"type": "scalar", "class": "short", "name": "n", "position": 1},)" +
                            port("a", 2) + "," + port("b", 3) + "," + port("y", 0) +
                            "], \"outputs\": [" + port("c", 4) + "," + port("y", 0) + "]}");
    EXPECT_EQ(ctrl_description_read({}, file.c_str()), ctrl_description_read({}, file.c_str()));

    const CtrlDescription *before = ctrl_description_read({}, file.c_str());
    fs::last_write_time(folder_ / "twice.h",
                        fs::file_time_type::clock::now() - std::chrono::hours(1));
    EXPECT_NE(ctrl_description_read({}, file.c_str()), before);

    constexpr int length = 256 * 512;
    for (const std::string &device : devices_) {
        const Function function = open(file, device);
        ASSERT_DONE(function.get());
        const auto use = [&](double n, CtrlCallTimes *times) {
            std::vector<float> a(length), ones(length, 1), c(length, -1), y(length);
            std::iota(a.begin(), a.end(), 0);
            const std::vector<double> scalar{n};
            ASSERT_DONE(call(function, {array_of(scalar), array_of(a), array_of(a), array_of(ones)},
                             {array_of(c), array_of(y)}, times));
            for (int i = 0; i < length; i++)
                ASSERT_TRUE(c[i] == (i % 512 < n ? 2 * i : 0) && y[i] == 2 * i + 1 && ones[i] == 1)
                    << device << ", " << i;
        };
        CtrlCallTimes times{};
        std::thread other([&] { use(512, nullptr); });
        use(300, &times);
        other.join();
        use(7, nullptr);
        ctrl_function_trim(function.get());
        use(8, nullptr);
        EXPECT_GT(times.kernel, 0);
    }
}

TEST_F(Described, AnInputOutlivesAKernelThatWritesToIt) {
    write("k.cl", R"(// It's not void k(const int *a, int *b).
        __kernel void k(__global /* const */ int *const a, __global int *b) {
            *b = ++a[0];
        })");
    const std::string file = write("k.json", R"({"kernel_name": "k", "source": "k.cl",
        "inputs": {"name": "a", "type": "array", "class": "int", "length": 131072, "position": 0},
        "outputs": {"name": "b", "type": "scalar", "class": "int", "position": 1}})");
    for (const std::string &device : devices_) {
        const Function function = open(file, device);
        std::vector<int> a(131072, 7), b(1);
        for (int round = 0; round < 2; round++) {
            ASSERT_DONE(call(function, {array_of(a)}, {array_of(b)}));
            EXPECT_EQ(a[0] * 10 + b[0], 78) << device;
        }
    }
}

TEST_F(Described, FaultsNameTheirField) {
    write("k.cl", "__kernel void k(float w, __global int *c) { c[0] = w; }");
    const std::string good = R"({"kernel_name": "k", "source": "k.cl",
        "inputs": [{"name": "w", "type": "scalar", "class": "float", "position": 0}],
        "outputs": [{"name": "c", "type": "array", "class": "int", "length": 4, "position": 1}]})";
    const auto with = [&](const std::string &old, const std::string &text) {
        return open(write("k.json", std::string(good).replace(good.find(old), old.size(), text)),
                    devices_[0]);
    };
    EXPECT_DONE(with("{", "\xef\xbb\xbf{ // a note\r\n\"comment\": 1,").get());
    for (const auto &[old, text, message] : std::vector<std::array<std::string, 3>>{
             {"4", "4.5", "outputs[0].length is 4.5, and must be a whole number"},
             {"4", "1e30", "outputs[0].length is 1e+30"},
             {"4", "1e12", "the lengths of its arrays come to 3.6 TiB"},
             {"4", "4, \"length\": 5", "\"length\" is given twice"},
             {"4", "4, \"shape\": [2, 3]", "must be 6, the product of its shape"},
             {"\"length\"", "\"lenght\"", "outputs[0].lenght is not a field"},
             {"\"int\"", "\"itn\"", "outputs[0].class is \"itn\""},
             {"\"int\"", "\"float\"",
              "position 1 is int*, and 'c' is described as an output of float"},
             {"\"scalar\"", "\"array\", \"length\": 1", "position 0 is float, and 'w'"},
             {"1}", "0}", "outputs[0].position is 0, and must be another than that of 'w'"},
             {"1}", "2}", "no input or output has the position 1"},
             {"\"k\"", "\"j\"", "holds no kernel of that name"},
             {"k.cl", "j.cl", "j.cl cannot be read"},
             {"{", "{\"version\": 2, \"new\": 1,", "for a later libctrl"},
             {"{", std::string(100000, '['), "nested more than 16 deep"},
             {"]}", "]", "k.json: it is not JSON: parse error at line 3"}})
        EXPECT_REFUSED(with(old, text).get(), message);
    EXPECT_REFUSED(open(write("k.json", good), "cpu").get(), "a .cl file needs a device opencl:N");
}

TEST_F(Described, NativeKernelsRunOnTiles) {
    const std::string file =
        write("n.cl", "__kernel void n(int by, __global int *a) { a[get_global_id(0)] += by; }");
    const char *files[] = {file.c_str()};
    const CtrlPrototype *kernel = ctrl_define_native({}, "n(int by, IO int a)", files, 1);
    ASSERT_DONE(kernel);
    for (const std::string &name : devices_) {
        const Controller device(name.c_str());
        const Tile<int> a(4096);
        device.launch(*kernel, {}, 1, a);
        device.launch(*kernel, {}, 2, a.view({{1024, 2048}}));
        EXPECT_EQ(a.get(1023) * 100 + a.get(1024) * 10 + a.get(2048), 131) << name;
        EXPECT_THROW((device.launch(*kernel, {}, 2, a.view({{0, 8, 2}})), device.sync()), Error);
    }
}

TEST(Cpp, OneIndexCountsThroughAColumnAndNotOverGaps) {
    const auto copy =
        define("copy(IN int a, OUT int b)", "hit(b, threadId.x) = hit(a, threadId.x);");
    for (const std::string &name : devices_under_test()) {
        SCOPED_TRACE(name);
        const Controller device(name.c_str());
        const Tile<int> a({3, 4}), b({3, 4});
        std::iota(a.data(), a.data() + 12, 1);
        device.launch(copy, {}, a.view({{0, 3}, {1, 2}}), b.view({{0, 3}, {2, 3}}));
        device.launch(copy, {}, a.view({{2, 3}, {0, 4, 2}}), b.view({{0, 3, 2}, {0, 1}}));
        EXPECT_THAT(std::vector(b.data(), b.data() + 12),
                    testing::ElementsAre(9, 0, 2, 0, 0, 0, 6, 0, 11, 0, 10, 0));
        EXPECT_THAT(
            [&] {
                device.launch(copy, {}, a.view({{0, 2}, {0, 2}}), Tile<int>(4));
            },
            testing::ThrowsMessage<Error>(testing::HasSubstr("a view with gaps")));
    }
}

TEST(Cpp, OwnsWhatItMakesAndThrows) {
    std::vector<int> memory(6);
    const auto token = std::make_shared<int>(7);
    {
        Controller device("cpu");
        device = Controller("cpu");
        Tile<int> moved(memory.data(), {2, memory.size() / 2});
        const Tile<int> tile = std::move(moved);
        device.host_task(
            [token, own = std::make_unique<int>(1)](View<int> row) { row(0, 2) = *token + *own; },
            out(tile.view({{1, 2}, {0, 3}})));
        EXPECT_EQ(tile.get(1, 2), 8);
        EXPECT_THROW(static_cast<void>(tile.view({{0, 3}, {0, 3}})), Error);
    }
    EXPECT_EQ(memory[5], 8);
    EXPECT_EQ(token.use_count(), 1);
    EXPECT_THROW(Controller("absent:0"), Error);

    const Tile<float> tile(1);
    const auto fail_unseen = [&] {
        Controller("cpu").host_task([](View<float>) { throw std::logic_error("as asked"); },
                                    io(tile));
    };
    EXPECT_THAT(fail_unseen, testing::ThrowsMessage<Error>(
                                 testing::ContainsRegex("functions_test.cpp.*as asked")));
    EXPECT_THROW(tile(0) = 1, Error);
    EXPECT_EQ(Ctrl_SetThreadErrorMode(CTRL_ERRORS_INHERIT), CTRL_ERRORS_INHERIT);
    EXPECT_EQ(Ctrl_SetErrorMode(CTRL_ERRORS_FATAL), CTRL_ERRORS_FATAL);
}

} // namespace
} // namespace ctrl::test
