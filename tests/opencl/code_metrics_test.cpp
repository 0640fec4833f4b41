#include <compare/code_metrics.hpp>

#include <gtest/gtest.h>

#include <cmath>

namespace bench {
namespace {

TEST(CodeMetrics, CountOnlyCode) {
    const CodeMetrics code = measure_code("#pragma once\n#include <if>\n\n/* if\n if */\n"
                                          "if (a && b) // while\n    a += \"// ?\";\n");
    EXPECT_EQ(code.lines, 2);
    EXPECT_EQ(code.tokens, 10);
    EXPECT_EQ(code.complexity, 3);
    // Six operators, and three operands that are used four times.
    EXPECT_DOUBLE_EQ(code.effort, 10 * std::log2(9) * 6 / 2 * 4 / 3);
}

} // namespace
} // namespace bench
