#include "common/device_source.hpp"
#include "common/portable_text.hpp"
#include "corpus.hpp"

#include <ctrl/backend.hpp>

#include <gmock/gmock.h>

namespace ctrl::common {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

DeviceSource source_of(std::string_view kernel) {
    const CtrlPrototype &prototype = test::corpus_kernel(kernel);
    return assemble(prototype, *prototype.implementations[0], {});
}

Names declared(std::string_view text) {
    return declared_names(tokenize(text));
}

TEST(DeclaredNames, AreThoseThatReachFileScope) {
    EXPECT_EQ(declared("typedef struct Node { Other *next; int n; } A, *B;"),
              (Names{"Node", "A", "B"}));
    EXPECT_EQ(declared("struct S { enum { red, green = blue + 1 } colour; };"),
              (Names{"S", "red", "green"}));
    EXPECT_EQ(declared("static const Real table[size] = {one, two}, half = one / two;"),
              (Names{"table", "half"}));
    EXPECT_EQ(declared("typedef float (*Map)(Point p);"), Names{"Map"});
    EXPECT_EQ(declared("Point __attribute__((pure)) f(Point p) { int local; }"), Names{"f"});
}

TEST(PortableText, RewritesCodeAndLeavesLiterals) {
    const std::array<std::string_view, 1> reserved{"half"};
    EXPECT_EQ(join(portable_text(R"(half = 1.5e+3L + 0xEL + 7L; f("half \" 1.0L", '"', half))",
                                 reserved)),
              R"(ctrl_name_half = 1.5e+3 + 0xEL + 7L; f("half \" 1.0L", '"', ctrl_name_half))");
}

TEST(Quote, KeepsAnyFileNameOnOneLine) {
    EXPECT_EQ(quote("a\"b\\c\n#error?.c"), R"("a\"b\\c\012#error\?.c")");
}

TEST(DeviceSource, HoldsWhatTheKernelNamesInOrder) {
    for (const char *kernel : {"c_types", "cxx_types"})
        EXPECT_THAT(source_of(kernel).declarations,
                    AllOf(ContainsRegex("typedef uint8_t Byte;.*enum Mode.*struct Style.*"
                                        "float square.*float norm"),
                          HasSubstr("typedef int16_t Level;"), Not(HasSubstr("host_only")),
                          Not(HasSubstr("Hidden"))));
}

TEST(DeviceSource, UsesTheDefinitionsNames) {
    EXPECT_EQ(source_of("c_stencil").parameters, ", HitTile_float from, HitTile_float to");
}

TEST(DeviceSource, BoundsHitAndHitGetApart) {
    EXPECT_THAT(source_of("c_tiled").body,
                ContainsRegex(R"(\(in\)\.view\.last_data,.*\(out\)\.view\.last,.*)"
                              R"(\(out\)\.view\.last_data,)"));
}

TEST(DeviceSource, NoticesAddressesAndRank) {
    EXPECT_FALSE(source_of("c_tiled").takes_addresses);
    EXPECT_TRUE(source_of("c_native").takes_addresses);
    EXPECT_EQ(source_of("c_types").likely_rank, 1);
    EXPECT_EQ(source_of("c_stencil").likely_rank, 2);
    EXPECT_EQ(source_of("c_reductions").likely_rank, 3);
}

TEST(DeviceSource, RefusesTypesThatADeviceCannotHave) {
    EXPECT_THAT([] { source_of("c_bad_tile"); },
                ThrowsMessage<backend::Error>(
                    ContainsRegex("corpus_shared.h:[0-9]+: the type Hidden .*CTRL_DECLARE")));
    EXPECT_THAT([] { source_of("cxx_bad_value"); },
                ThrowsMessage<backend::Error>(HasSubstr("long double is wider than 64 bits")));
}

} // namespace
} // namespace ctrl::common
