// The generated source and its cache, on the first OpenCL device.
#include "backends/corpus.hpp"
#include "opencl/discovery.hpp"
#include "opencl/kernel_source.hpp"
#include "opencl/program.hpp"

#include <gmock/gmock.h>

#include <filesystem>

#include <unistd.h>

namespace ctrl::opencl {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::HasSubstr;

class Compiler : public testing::Test {
  protected:
    void SetUp() override {
        try {
            context = std::make_unique<Context>(find_devices(Wanted::general)[0].device);
        } catch (const backend::Error &error) {
            GTEST_SKIP() << error.what();
        }
    }

    // Empty if the kernel compiles.
    std::string error_of(std::string_view kernel, bool has_doubles = true, bool general = false) {
        const CtrlPrototype &prototype = test::corpus_kernel(kernel);
        try {
            const KernelSource source(prototype, *prototype.implementations[0],
                                      {.group_threads = 1024, .has_doubles = has_doubles});
            compile(*context,
                    general ? source.text({3, false, false, false}, source.has_barriers())
                            : source.text(source.likely_variant(), false),
                    "-cl-std=CL1.2 -w");
        } catch (const backend::Error &error) {
            return error.what();
        }
        return {};
    }

    std::unique_ptr<Context> context;
};

TEST_F(Compiler, TakesTheCorpusAsCAndAsPlainCplusplus) {
    EXPECT_EQ(error_of("c_dialect"), "");
    for (const std::string name : {"stencil", "types", "library", "reductions", "tiled"}) {
        EXPECT_EQ(error_of("c_" + name, true, true), "") << name;
        EXPECT_EQ(error_of("cxx_" + name), "") << name;
    }
}

TEST_F(Compiler, ErrorsNameTheUsersFileAndLine) {
    const int line = test::corpus_kernel("c_bad_body").implementations[0]->site.line;
    EXPECT_THAT(error_of("c_bad_body"),
                ContainsRegex("corpus_shared.h:" + std::to_string(line) + ".*no_such_function"));
    EXPECT_THAT(error_of("c_bad_size"), HasSubstr("the size of Packed differs"));
    EXPECT_THAT(error_of("c_bad_group"), HasSubstr("64 x 32"));
}

TEST_F(Compiler, ADeviceWithoutDoublesRefusesOnlyKernelsThatNameThem) {
    EXPECT_EQ(error_of("c_tiled", false), "");
    EXPECT_THAT(error_of("c_types", false), ContainsRegex("corpus_shared.h.*uses double"));
}

TEST_F(Compiler, ADamagedBinaryNeverReachesTheDriver) {
    const fs::path folder =
        fs::path(testing::TempDir()) / ("ctrl-opencl-" + std::to_string(getpid()));
    setenv("XDG_CACHE_HOME", folder.c_str(), 1);
    const auto run = [&] {
        cl::Kernel kernel(build(*context, "kernel void put(global int *p) { *p = 7; }", ""), "put");
        const cl::Buffer buffer = context->make_buffer(sizeof(int));
        const cl::CommandQueue queue = context->make_queue();
        int value = 0;
        kernel.setArg(0, buffer);
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, {1});
        queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof value, &value);
        return value;
    };
    EXPECT_EQ(run(), 7);
    const fs::path entry = *fs::directory_iterator(folder / "ctrl");
    // An entry that was compiled again would be another file.
    fs::create_hard_link(entry, folder / "first");
    EXPECT_EQ(run(), 7);
    EXPECT_TRUE(fs::equivalent(entry, folder / "first"));

    const auto half = fs::file_size(entry) / 2;
    fs::resize_file(entry, half);
    EXPECT_EQ(run(), 7);
    EXPECT_GT(fs::file_size(entry), half);
    fs::remove_all(folder);
}

TEST(Discovery, LeavesFpgaPlatformsToTheirOwnBackend) {
    EXPECT_EQ(family_of("Intel(R) FPGA SDK for OpenCL(TM)"), Family::intel_fpga);
    EXPECT_EQ(family_of("Intel(R) FPGA Emulation Platform for OpenCL(TM)"),
              Family::intel_fpga_emulator);
    EXPECT_EQ(family_of("Xilinx"), Family::xilinx);
    EXPECT_EQ(family_of("Intel(R) OpenCL"), Family::general);
}

} // namespace
} // namespace ctrl::opencl
