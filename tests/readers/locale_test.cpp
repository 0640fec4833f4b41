// A program that has set its locale gets the same from libctrl. tests/mpi does this for traces.
#include "dynamic/support.hpp"
#include "fpga/compiler/design.hpp"
#include "opencl/translation.hpp"
#include "readers/memory_file.hpp"
#include "support/paths.hpp"
#ifdef CTRL_HAS_NVRTC
#include "cuda/kernel_source.hpp"
#include "cuda/nvrtc.hpp"
#endif

#include <ctrl/dynamic.h>
#include <ctrl/function.h>

namespace ctrl::test {
namespace {

using testing::ElementsAre;

class Locale : public Returning {
  protected:
    void SetUp() override {
        Returning::SetUp();
        const std::filesystem::path folder = program_folder() / BIN_TO_LOCALES;
        if (!exists(folder / "tr_TR/LC_NUMERIC"))
            GTEST_SKIP() << "localedef could not make tr_TR: install the package locales";
        setenv("LOCPATH", folder.c_str(), 1);
        std::locale::global(std::locale("tr_TR"));
        ASSERT_STREQ(std::localeconv()->decimal_point, ",");
    }

    void TearDown() override {
        std::locale::global(std::locale::classic());
        Returning::TearDown();
    }

    static const CtrlPrototype *kernel() {
        return ctrl_define_generic({}, "scale(float w, io float a)",
                                   "#line 1234\nenum { many = 1000 };",
                                   "hit(a, threadId.x) = w * hit(a, threadId.x) + 3.75e-1 * many;");
    }

    static CtrlStatus scale(PCtrl ctrl, const CtrlTile &tile) {
        const float weight = 0.5;
        const std::array<CtrlArgument, 2> arguments{
            {{type_of<float>(), &weight, {}}, {type_of<float>(), nullptr, tile}}};
        return ctrl_launch_with({}, ctrl, kernel(), nullptr, arguments.data(), 2);
    }
};

// Its folder must be known before any test starts libctrl.
const bool mock_added = (add_mock_backend(), true);

TEST_F(Locale, ChangesNoSetting) {
    setenv("CTRL_MEMORY_LIMIT", "1.5 MIB", 1);
    PCtrl mock = Ctrl_Open("mock:1", CTRL_POLICY_SYNC);
    unsetenv("CTRL_MEMORY_LIMIT");
    ASSERT_DONE(mock);
    for (const auto &[count, fits] : {std::pair{5 << 16, true}, {7 << 16, false}}) {
        const CtrlTile tile = ctrl_tile_new({}, type_of<float>(), hitNewShapeSize(count));
        EXPECT_EQ(scale(mock, tile) == CTRL_OK, fits) << Ctrl_LastError();
        ctrl_free({}, mock, &tile, 1);
    }
    Ctrl_Destroy(mock);
    EXPECT_EQ(fpga::parse_flavour("PROFILING"), fpga::Flavour::profiling);
}

TEST_F(Locale, ChangesNoResult) {
    ASSERT_DONE(kernel());
    std::vector<std::string> names = devices_under_test();
    names.emplace_back("CPU=0.5+mock:0=1.5");
    for (const std::string &device : names) {
        SCOPED_TRACE(device);
        PCtrl ctrl = Ctrl_Open(device.c_str(), CTRL_POLICY_SYNC);
        ASSERT_DONE(ctrl);
        std::array values{1.0F, 3.0F};
        const CtrlTile tile =
            ctrl_tile_wrap({}, type_of<float>(), values.data(), hitNewShapeSize(2));
        EXPECT_DONE(scale(ctrl, tile));
        ctrl_free({}, ctrl, &tile, 1);
        EXPECT_THAT(values, ElementsAre(375.5, 376.5));
        Ctrl_Destroy(ctrl);
    }
}

// A binary for an FPGA is found by the digest of its body, and the others by their source.
TEST_F(Locale, ChangesNoGeneratedCode) {
    ASSERT_DONE(kernel());
    const auto generated = [one = fpga::GenericKernel{kernel(), kernel()->implementations[0]}] {
        std::vector texts{fpga::body_digest(one), fpga::design_generic({&one, 1}, {}).source,
                          opencl::translate(*one.prototype, *one.implementation, true).body};
#ifdef CTRL_HAS_NVRTC
        const cuda::KernelSource source(*one.prototype, *one.implementation);
        texts.push_back(cuda::compile(source.text(source.likely_variant()), 990)); // as PTX
#endif
        return texts;
    };
    const std::vector<std::string> in_turkish = generated();
    std::locale::global(std::locale::classic());
    const std::vector<std::string> in_c = generated();
    for (std::size_t i = 0; i < in_c.size(); i++)
        EXPECT_EQ(in_turkish[i], in_c[i]);
}

TEST_F(Locale, ChangesNoDescription) {
    MemoryFile file;
    const std::string &path = file.holding(R"({"kernel_name": "k", "aocx": "k.aocx", "outputs":
        {"name": "c", "type": "ARRAY", "class": "INT", "shape": [1.5e1, "2.5e3"], "position": 0}})");
    const CtrlDescription *description = ctrl_description_read({}, path.c_str());
    ASSERT_DONE(description);
    EXPECT_EQ(description->outputs[0].type, type_of<int>());
    EXPECT_THAT(description->outputs[0].shape, ElementsAre(15, 2500, 1, 1));
}

} // namespace
} // namespace ctrl::test
