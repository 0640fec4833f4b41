// The names and the readers of binaries, and a seeded mutation fuzz of them.
#include "fpga/format/binary.hpp"
#include "fpga/format/error.hpp"
#include "fpga/format/signature.hpp"
#include "support/mutator.hpp"
#include "support/paths.hpp"

#include <gmock/gmock.h>

#include <fstream>

namespace ctrl::fpga {
namespace {

using testing::HasSubstr;
using Kind = ImageArgument::Kind;

constexpr std::array samples{"board.aocx", "emulator.aocx", "board.xclbin"};

std::string sample(const char *name) {
    std::ifstream file(test::program_folder() / BIN_TO_BINARIES / "samples" / name,
                       std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

template <class Body>
std::string refusal(Body &&body) {
    try {
        body();
        return "";
    } catch (const Error &error) {
        return error.what();
    }
}

Manifest manifest_of_drain() {
    KernelRecord record;
    record.name = record.entry = "drain";
    record.pipeline.task = true;
    record.autorun = true;
    record.parameters.push_back(
        {"data", true, CTRL_ROLE_IO, "float", "float", 4, {Field::offset}, 1});
    record.space = {Field::count0};
    record.channels = {"link"};
    return {convention_version, "key", "", {record}};
}

std::string sealed(const std::string &bytes, const std::string &json) {
    return bytes + seal_for(bytes, json);
}

TEST(Names, FollowTheScheme) {
    const std::pair<const char *, BinaryName> cases[] = {
        {"k_Ctrl.aocx", {"k", {}}},
        {"mat_mul_SIMD-4-64x16x1_CU-2_profiling_Ctrl.aocx",
         {"mat_mul", {false, 4, {64, 16, 1}, 2}, Flavour::profiling}},
        {"sobel_TASK_emu_Ref.aocx", {"sobel", {true}, Flavour::emulation, true}},
        {"x2_CU-3_Ref.xclbin", {"x2", {false, 1, {}, 3}, Flavour::hardware, true, Vendor::amd}},
    };
    for (const auto &[text, name] : cases) {
        EXPECT_EQ(to_string(name), text);
        EXPECT_EQ(parse_name(text), name) << text;
    }
    for (const char *text :
         {"k.aocx", "k_Ctrl.bin", "_Ctrl.aocx", "_emu_Ref.aocx", "k_Ctrl.aocx.1.part", ""})
        EXPECT_EQ(parse_name(text), std::nullopt) << text;
    EXPECT_EQ(parse_name("k_CU-99999999999_Ctrl.aocx")->stem, "k_CU-99999999999");
}

TEST(Readers, FindKernelsAndArguments) {
    for (const char *name : samples) {
        SCOPED_TRACE(name);
        const Image image = Binary::hold(sample(name)).image;
        ASSERT_EQ(image.kernels.size(), 2U);
        const ImageKernel &amplify = *image.find("amplify");
        ASSERT_EQ(amplify.arguments.size(), 2U);
        EXPECT_EQ(amplify.arguments[0].kind, Kind::value);
        EXPECT_EQ(amplify.arguments[0].size, 4U);
        EXPECT_EQ(amplify.arguments[1].kind, Kind::global);
        EXPECT_EQ(amplify.pipeline.group, (Axes{16, 4, 1}));
        EXPECT_FALSE(amplify.pipeline.task);
        EXPECT_TRUE(image.find("drain")->pipeline.task);
    }
}

TEST(Readers, FindWhatOnlyOneFormatHas) {
    const Image intel = Binary::hold(sample("board.aocx")).image;
    EXPECT_EQ(intel.board, "a10_ref");
    EXPECT_EQ(intel.kernels[0].pipeline.lanes, 4);
    EXPECT_EQ(intel.kernels[0].arguments[1].name, "data");

    const Image amd = Binary::hold(sample("board.xclbin")).image;
    const std::vector<ComputeUnit> &units = amd.kernels[0].units;
    ASSERT_EQ(units.size(), 2U);
    EXPECT_EQ(units[1].name, "amplify_2");
    EXPECT_THAT(units[0].banks, testing::ElementsAre(-1, 0));
    EXPECT_EQ(amd.banks.at(units[1].banks[1]), "DDR[3]");
}

TEST(Readers, TellOneBoardFromAnother) {
    const auto verdict = [](const char *name, const BoardIdentity &board) {
        return refusal([&] { check_board(Binary::hold(sample(name)).image, board); });
    };
    const BoardIdentity arria{Vendor::intel, "a10_ref : Arria 10 Reference Platform (acl0)", false};
    const BoardIdentity emulator{Vendor::intel, "Intel(R) FPGA Emulation Device", true};
    EXPECT_EQ(verdict("board.aocx", arria), "");
    EXPECT_EQ(verdict("emulator.aocx", emulator), "");
    EXPECT_EQ(verdict("board.xclbin", {Vendor::amd, "xilinx:u250:gen3x16_xdma:4.1", false}), "");
    EXPECT_THAT(verdict("board.aocx", {Vendor::intel, "a10_ref_small : Other", false}),
                HasSubstr("'a10_ref', and the device is 'a10_ref_small'"));
    EXPECT_THAT(verdict("board.aocx", emulator), HasSubstr("the device is the emulator"));
    EXPECT_THAT(verdict("emulator.aocx", arria), HasSubstr("built for emulation"));
    EXPECT_THAT(verdict("board.xclbin", {Vendor::amd, "xilinx_u280_xdma_1", false}),
                HasSubstr("u280"));
    EXPECT_THAT(verdict("board.xclbin", arria), HasSubstr("it is an xclbin"));
}

TEST(Readers, RefuseEveryTruncation) {
    for (const char *name : samples) {
        const std::string bytes = sample(name);
        for (std::size_t size = 0; size < bytes.size(); size++)
            ASSERT_NE(refusal([&] { Binary::hold(bytes.substr(0, size)); }), "")
                << name << ' ' << size;
    }
}

TEST(Seals, KeepTheirRecordAndRefuseALaterVersion) {
    Manifest manifest = manifest_of_drain();
    const std::string bytes = sample("board.aocx");
    const Binary binary = Binary::hold(sealed(bytes, to_json(manifest)));
    EXPECT_EQ(binary.vendor_bytes(), bytes);
    EXPECT_EQ(to_json(binary.manifest.value()), to_json(manifest));

    manifest.kernels[0].autorun = false;
    EXPECT_THAT(refusal([&] { Binary::hold(sealed(bytes, to_json(manifest))).verify(); }),
                HasSubstr("takes 1 arguments, and its record makes 3"));
    manifest.version++;
    EXPECT_THAT(refusal([&] { Binary::hold(sealed(bytes, to_json(manifest))); }),
                HasSubstr("version 2 of the calling convention"));
}

class Fuzz : public testing::Test {
  protected:
    test::Mutator mutator{5000};
};

TEST_F(Fuzz, VendorFilesAreReadOrRefused) {
    const CtrlParameter parameter{"data", CTRL_ROLE_IO, 0, {"float", CTRL_CLASS_REAL, 4, 4}};
    const CtrlPrototype prototype{"drain", &parameter, 1, 0, nullptr, 0, nullptr, nullptr};
    for (const char *name : samples)
        mutator.fuzz<Error>(sample(name), [&](const std::string &bytes) {
            const Image image = Binary::hold(bytes).image;
            for (const ImageKernel &kernel : image.kernels) {
                refusal([&] { native_record(kernel, {}, prototype); });
                for (const ComputeUnit &unit : kernel.units)
                    EXPECT_THAT(unit.banks, testing::Each(testing::Lt(std::ssize(image.banks))));
            }
        });
}

TEST_F(Fuzz, RecordsWithARightChecksumAreReadOrRefused) {
    Manifest manifest = manifest_of_drain();
    manifest.kernels[0].autorun = false;
    const std::string bytes = sample("emulator.aocx");
    const auto read = [&](const std::string &json) { Binary::hold(sealed(bytes, json)).verify(); };
    EXPECT_LT(mutator.count_accepted<Error>(to_json(manifest), read), mutator.count / 2);
}

TEST_F(Fuzz, NoChangeToASealedFileGoesUnnoticed) {
    const std::string bytes = sealed(sample("board.aocx"), to_json(manifest_of_drain()));
    mutator.count_accepted<Error>(bytes, [&](const std::string &mutant) {
        const Binary binary = Binary::hold(mutant);
        binary.verify();
        EXPECT_TRUE(mutant == bytes || !binary.manifest);
    });
}

TEST_F(Fuzz, NamesAreReadOrIgnored) {
    const auto read = [](const std::string &text) {
        const std::optional<BinaryName> name = parse_name(text);
        EXPECT_TRUE(!name || !name->stem.empty());
    };
    EXPECT_EQ(mutator.count_accepted<Error>("stencil_SIMD-4-16x16x1_CU-2_emu_Ctrl.aocx", read),
              mutator.count);
}

} // namespace
} // namespace ctrl::fpga
