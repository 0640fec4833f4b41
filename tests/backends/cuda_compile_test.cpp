#include "corpus.hpp"
#include "cuda/cxx_syntax.hpp"
#include "cuda/kernel_source.hpp"
#include "cuda/nvrtc.hpp"

#include <kernels/hotspot_pass.h>

#include <gmock/gmock.h>

namespace ctrl::cuda {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr int hopper = 90;
constexpr int future_device = 990; // gets PTX, which a test can read

KernelSource source_of(std::string_view kernel) {
    const CtrlPrototype &prototype = test::corpus_kernel(kernel);
    return {prototype, *prototype.implementations[0]};
}

std::string error_of(const KernelSource &source) {
    try {
        compile(source.text(source.likely_variant()), hopper);
    } catch (const backend::Error &error) {
        EXPECT_EQ(error.status(), CTRL_ERROR_COMPILE);
        return error.what();
    }
    return "no error";
}

TEST(Nvrtc, FinishesALongCooperativeKernel) {
    test::Corpus launched;
    const HitTile_float tile{};
    Ctrl_Launch(reinterpret_cast<PCtrl>(&launched), hotspot_pass, Ctrl_Threads(1, 32), 1, 0, 0, 0,
                0, tile, tile, tile);
    EXPECT_EQ(error_of({*launched.at(0), ctrl_kernel_hotspot_pass_CUDA}), "no error");
}

TEST(Nvrtc, CompilesTheCorpusInTheBestAndTheMostGeneralVariant) {
    for (const CtrlPrototype *prototype : test::corpus()) {
        if (std::string_view(prototype->name).find("bad") != std::string_view::npos)
            continue;
        SCOPED_TRACE(prototype->name);
        const KernelSource source = source_of(prototype->name);
        for (const Variant &variant : {source.likely_variant(), Variant{3, false, false, false}})
            EXPECT_NO_THROW({
                const std::string image = compile(source.text(variant), hopper);
                const auto has = [&](Entry entry) {
                    return image.find(source.entry_name(entry)) != std::string::npos;
                };
                EXPECT_TRUE(has(Entry::main));
                EXPECT_EQ(has(Entry::ragged), source.cooperative());
                EXPECT_EQ(has(Entry::results), source.reductions() > 0);
            });
    }
}

TEST(Nvrtc, CompilesTheRowCopier) {
    EXPECT_THAT(compile(copy_rows_source(), future_device), HasSubstr(".entry ctrl_copy_rows"));
}

TEST(Nvrtc, LeavesNothingOfTheTilesInAPlainKernel) {
    const KernelSource source = source_of("c_stencil");
    const std::string ptx = compile(source.text(source.likely_variant()), future_device);
    EXPECT_THAT(ptx, HasSubstr("ld.global.nc.f32"));
    EXPECT_THAT(ptx, Not(ContainsRegex(R"(\.local|call|min\.|mul\.lo\.s64)")));
    EXPECT_THAT(compile(source.text({.rank = 2, .distinct = false}), future_device),
                Not(HasSubstr("ld.global.nc")));
}

TEST(Nvrtc, ErrorsNameTheUsersFileAndLine) {
    const int line = test::corpus_kernel("c_bad_body").implementations[0]->site.line;
    EXPECT_THAT(
        error_of(source_of("c_bad_body")),
        ContainsRegex("corpus_shared.h\\(" + std::to_string(line) + "\\).*no_such_function"));
    EXPECT_THAT(error_of(source_of("cxx_bad_helper")), ContainsRegex("corpus_shared.h.*\"puts\""));
    EXPECT_THAT(error_of(source_of("c_bad_size")),
                ContainsRegex("corpus_shared.h.*the size of Packed differs"));
}

TEST(Nvrtc, AFileNameStaysText) {
    const CtrlPrototype &prototype = test::corpus_kernel("c_bad_body");
    CtrlImplementation moved = *prototype.implementations[0];
    moved.site.file = "it's \"odd\"\\\n#error x.c";
    EXPECT_THAT(error_of({prototype, moved}), ContainsRegex("^it's \"odd\".*no_such_function"));
}

TEST(CxxSyntax, RewritesOnlyWhatKeepsItsMeaning) {
    EXPECT_EQ(cxx_syntax("x = ({ if (a) { b; } a + 1; });"),
              "x = ([&]{ if (a) { b; }  return a + 1; }());");
    EXPECT_EQ(cxx_syntax("({ if (a) ; else fail(); })"), "([&]{ if (a) ; else fail(); }())");
    EXPECT_EQ(cxx_syntax("p = (struct P){1};"), "p =  ::ctrl_library::Unreferenced<struct P>{1};");
    for (const char *same : {"x = ({ if (a) return; 1; });", "p = (float[]){1};", "f({1, 2});",
                             "if (a) { b; }", "P operator-(P a) { return a; }"})
        EXPECT_EQ(cxx_syntax(same), same);
}

TEST(KernelSource, OnlyBarriersMakeOutsideThreadsRun) {
    EXPECT_FALSE(source_of("c_reductions").cooperative());
    EXPECT_FALSE(source_of("c_dialect").cooperative());
    EXPECT_TRUE(source_of("c_tiled").cooperative());
    EXPECT_TRUE(source_of("c_native").cooperative());
}

TEST(KernelSource, ChoosesTheVariantThatTheArgumentsAllow) {
    const KernelSource source = source_of("c_stencil");
    const auto variant = [&](std::int64_t rows, std::int64_t last, std::int64_t stride) {
        std::array<CtrlTile, 2> tiles{};
        tiles[0].view.stride[3] = 1;
        tiles[1].view.stride[3] = stride;
        tiles[1].view.last = last;
        const auto *arguments = reinterpret_cast<const std::byte *>(tiles.data());
        return source.variant_for({Ctrl_Threads(rows, 2), arguments, {}, true}, 2);
    };
    EXPECT_EQ(variant(100, 199, 1).index(), source.likely_variant().index());
    EXPECT_FALSE(variant(100, 398, 2).dense);
    EXPECT_FALSE(variant(100, 1LL << 31, 1).narrow);
    EXPECT_FALSE(variant((1LL << 31) - 2, 199, 1).narrow);
}

} // namespace
} // namespace ctrl::cuda
