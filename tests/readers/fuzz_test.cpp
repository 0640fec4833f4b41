// A seeded mutation fuzz of each parser. tests/fpga has that of the vendors' binaries.
#include "cli/run/table.hpp"
#include "cli/trace/reader.hpp"
#include "cli/trace/report.hpp"
#include "cli/trace/svg.hpp"
#include "common/binary_cache.hpp"
#include "dynamic/support.hpp"
#include "fpga/compiler/design.hpp"
#include "opencl/translation.hpp"
#include "readers/memory_file.hpp"
#include "support/mutator.hpp"
#ifdef CTRL_HAS_NVRTC
#include "cuda/cxx_syntax.hpp"
#endif

#include <apps/hotspot/grid_file.hpp>
#include <apps/sobel/file_video.hpp>
#include <apps/spike/reading_file.hpp>
#include <ctrl/backend.hpp>
#include <ctrl/dynamic.h>

#include <cmath>
#include <sstream>

namespace ctrl::test {
namespace {

using namespace std::string_literals;
using Refusal = std::runtime_error;

class Fuzz : public Returning {
  protected:
    // An exception that libctrl did not mean comes back with another status, or a library's words.
    static void must(const void *result) {
        if (result)
            return;
        EXPECT_EQ(Ctrl_LastStatus(), CTRL_ERROR_INVALID) << Ctrl_LastError();
        EXPECT_THAT(Ctrl_LastError(),
                    Not(testing::ContainsRegex("(string|view|vector|map)::|json\\.exc")));
        throw Refusal(Ctrl_LastError());
    }

    template <class T>
    static CtrlPort port_of(std::int64_t length) {
        CtrlPort port{};
        port.type = type_of<T>();
        port.length = length;
        return port;
    }

    Mutator mutator{1500};
    MemoryFile file;
};

TEST_F(Fuzz, HotspotGrids) {
    for (const char *sample :
         {"heat\n1.5,2,3e1\n# note\n-4;\"5\";6\n", "0\t1\n1\t2.5\n2\t3\n3\t4\r\n4\t5\n5\t+6E-1\n"})
        mutator.fuzz<Refusal>(sample, [&](const std::string &text) {
            const std::vector<float> grid = bench::read_grid(file.holding(text), 2, 3);
            EXPECT_EQ(grid.size(), 6U);
            EXPECT_TRUE(std::ranges::all_of(grid, [](float x) { return std::isfinite(x); }));
        });
}

TEST_F(Fuzz, Tuples) {
    testing::internal::CaptureStderr(); // it tells of each title
    mutator.fuzz<Refusal>(
        "key;value\n7 21.5\n\"8\";20,25\n9\t-1e3 # note\r\n7.0,4\n", [&](const std::string &text) {
            bench::ReadingFile tuples(file.holding(text), 4);
            for (bench::Readings part; !(part = tuples.next()).empty();) {
                for (const auto [key, value] : part)
                    ASSERT_TRUE(key < 4 && std::isfinite(value));
                EXPECT_EQ(std::ranges::count(tuples.format(part), '\n'), std::ssize(part));
            }
        });
    testing::internal::GetCapturedStderr();
}

TEST_F(Fuzz, Video) {
    PCtrl cpu = Ctrl_Open("cpu", CTRL_POLICY_SYNC);
    const std::string sample =
        "YUV4MPEG2 W4 H2 F25:1 Ip C420jpeg XYSCSS=420\nFRAME\n12345678abcdFRAME Ip\n87654321dcba";
    mutator.fuzz<Refusal>(sample, [&](const std::string &bytes) {
        bench::VideoReader reader(file.holding(bytes));
        ASSERT_LE(frame_bytes(reader.format().layout), std::ssize(bytes));
        bench::Sobel sobel(cpu, reader.format().layout, 1);
        const bench::FrameSource source = reader.source(cpu);
        std::int64_t frames = 0;
        while (source(sobel.ring[0]))
            frames++;
        EXPECT_TRUE(frames > 0 && frames <= reader.estimated_frames());
    });
    Ctrl_Destroy(cpu);
}

TEST_F(Fuzz, Csv) {
    const auto read_as = [&](const CtrlPort &port, const char *sample) {
        mutator.fuzz<Refusal>(sample, [&](const std::string &text) {
            std::istringstream in(text);
            EXPECT_EQ(cli::read_csv(in, port, 0).length, 6);
        });
    };
    read_as(port_of<float>(6), "x;y;z\r\n1,5;\"2\";3;\r\n# note\r\n\u22124;+5;6,25e1");
    read_as(port_of<std::int16_t>(6), ",,,\n,1,2.0,true\n,-4,5e2,32767\n");
}

TEST_F(Fuzz, Npy) {
    const std::string header = "{'descr': '>f4', 'fortran_order': True, 'shape': (2, 1, 3L), }\n";
    const std::string sample =
        "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + std::string(24, 'A');
    mutator.fuzz<Refusal>(sample, [&](const std::string &bytes) {
        std::istringstream in(bytes);
        const cli::Table table = cli::read_npy(in, port_of<float>(6));
        EXPECT_EQ(table.bytes.size(), 6 * table.array.type->size);
        EXPECT_TRUE(table.array.rank <= CTRL_MAX_RANK);
    });
}

TEST_F(Fuzz, Descriptions) {
    const char *sample = R"({"kernel_name": "k", "aocx": ["k.aocx"], "threads": [4, 6], // note
        "group": [2, 3], "version": 1, "comment": "the values here may change, and so may these",
        "inputs": [{"name": "w", "type": "scalar", "class": "float", "position": 0},
            {"name": "a", "type": "array", "class": "int", "shape": [4, 6], "position": 1}],
        "outputs": {"name": "a", "type": "array", "class": "int", "length": "24", "position": 1}})";
    mutator.fuzz<Refusal>(sample, [&](const std::string &text) {
        const CtrlDescription *read = ctrl_description_read({}, file.holding(text).c_str());
        must(read);
        for (const CtrlPort &port : std::span(read->outputs, read->output_count))
            EXPECT_TRUE(port.length > 0 && port.position < read->prototype->parameter_count);
    });
}

// A description reads its source for the pointers that are const, and for vector types.
TEST_F(Fuzz, DescribedSources) {
    MemoryFile source;
    const std::string &path =
        file.holding(R"({"kernel_name": "k", "source": ")" + source.holding("") + R"(",
        "inputs": {"name": "a", "type": "array", "class": "int", "length": 4, "position": 0},
        "outputs": {"name": "b", "type": "array", "class": "int", "length": 4, "position": 1}})");
    mutator.fuzz<Refusal>("/* k */ kernel void k(global const int4 *a, // in\n global int *b) {}",
                          [&](const std::string &text) {
                              source.holding(text);
                              must(ctrl_description_read({}, path.c_str()));
                          });
}

TEST_F(Fuzz, Signatures) {
    const char *binary = "k.aocx";
    mutator.fuzz<Refusal>(
        "blur(unsigned int w, IN float a, io int64_t b) GROUP(16, 8)",
        [&](const std::string &text) { must(ctrl_define_native({}, text.c_str(), &binary, 1)); });
}

TEST_F(Fuzz, Traces) {
    const char *sample = R"([{"ph":"M","name":"libctrl_begin","args":{"version":1}},
{"ph":"M","pid":1,"name":"process_name","args":{"name":"cpu"}},
{"ph":"M","pid":1,"tid":1,"name":"thread_name","args":{"name":"main"}},
{"ph":"M","pid":1,"tid":0,"name":"thread_name","args":{"name":"upload"}},
{"ph":"X","tid":0,"ts":10,"dur":90,"cat":"upload","name":"u",
 "args":{"id":1,"issued":1,"by":1,"bytes":4096}},
{"ph":"X","tid":1,"ts":120.5,"dur":20,"cat":"kernel","name":"k",
 "args":{"id":2,"issued":2,"by":1,"after":[1],"priority":3,"waited":5,"earlier":7}},
{"ph":"X","tid":1,"ts":3,"dur":150,"cat":"wait","name":"w","args":{"after":[2],"source":"a.c:9"}},
{"ph":"M","name":"libctrl_end","args":{"unfinished":0,"held_back":1}}])";
    mutator.fuzz<Refusal>(sample, [&](const std::string &text) {
        cli::Timeline timeline = cli::read_trace(file.holding(text));
        timeline.focus({0, INT64_MAX / 4});
        const std::vector<cli::Cause> causes = find_causes(timeline);
        const std::vector<cli::PathStep> path = critical_path(timeline, causes);
        EXPECT_EQ(make_report(timeline, causes, path).summary.rows.size(), 1U);
        EXPECT_THAT(draw_svg(timeline, path), testing::EndsWith("</svg>\n"));
    });
}

TEST_F(Fuzz, CacheEntries) {
    namespace fs = std::filesystem;
    const fs::path folder = fs::temp_directory_path() / ("ctrl-fuzz-" + std::to_string(getpid()));
    const auto get = [&] {
        return common::BinaryCache(folder).get({"key"}, [] { return "the binary of a kernel"; });
    };
    const std::string binary = get();
    const fs::path entry = *fs::directory_iterator(folder);
    std::ostringstream sample;
    sample << std::ifstream(entry).rdbuf();
    const auto read = [&](const std::string &bytes) {
        fs::remove(entry);
        fs::create_symlink(file.holding(bytes), entry);
        EXPECT_EQ(get(), binary);
    };
    EXPECT_EQ(mutator.count_accepted<Refusal>(sample.str(), read), mutator.count);
    fs::remove_all(folder);
}

TEST_F(Fuzz, FpgaKernelFiles) {
    const char *sample = R"(# 1 "k.cl"
#define STEP 2
typedef float real; CTRL_DEVICE_TILE(HitTile_real, real);
channel int link __attribute__((depth(8)));
CTRL_DEVICE_FUNCTION void pass(int v) { ctrl_send(link, v); } struct CtrlSemicolon;
ctrl_fpga_kernel(make, FPGA, PIPELINE(TASK, ENDLESS), int n) { while (ctrl_running()) pass(n); }
# 9 "k.cl"
ctrl_fpga_kernel(use, FPGA, PIPELINE(NDRANGE, SIMD(2, 4, 1, 1), CU(2)), KTILE(real, t), int n) {
#pragma unroll STEP
    for (int i = 0; i < n; i++) t.data[threadId.x] += 1.5f;
})";
    mutator.fuzz<backend::Error>(sample, [](const std::string &text) {
        EXPECT_FALSE(fpga::design_kernel_file(text, {}).manifest.kernels.empty());
    });
}

// No host compiler has seen the body of an OPENCLGPU or CUDA kernel. The device's compiler refuses
// what is wrong, so the translation may take it all.
TEST_F(Fuzz, KernelBodies) {
    const CtrlPrototype *kernel = ctrl_define_generic({}, "k(float w, IO float a)", nullptr, "");
    ASSERT_DONE(kernel);
    const char *sample = R"(float *p = &a.data[0], x = (float){w}, *q = &x; const char *s = "a";
        for (float *r = p; r < p + 2; r++) *r += ({ long long n = 1LL; sqrt(n) + *q; });
        if (std::abs(x) > static_cast<int>(s[0])) return; auto y = 'b';)";
    CtrlImplementation changed = *kernel->implementations[0];
    std::uint64_t number = 0;
    const auto read = [&](const std::string &text) {
        const std::string body = '{' + text + '}';
        changed.body = body.c_str();
        changed.cplusplus = ++number % 2;
        changed.kind = number % 3 ? CTRL_KIND_GENERIC : CTRL_KIND_OPENCLGPU;
#ifdef CTRL_HAS_NVRTC
        EXPECT_EQ(std::ranges::count(cuda::cxx_syntax(body), '\n'), std::ranges::count(body, '\n'));
#endif
        EXPECT_EQ(opencl::translate(*kernel, changed, number % 5).parameters.size(), 2U);
    };
    EXPECT_GT(mutator.count_accepted<backend::Error>(sample, read), mutator.count / 2);
}

} // namespace
} // namespace ctrl::test
