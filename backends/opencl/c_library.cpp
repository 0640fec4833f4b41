#include "opencl/c_library.hpp"

#include "common/tokens.hpp"

#include <fmt/core.h>

#include <array>
#include <optional>

namespace ctrl::opencl {
namespace {

using common::is_one_of;

// A function of <math.h>, over the real type T.
struct Real {
    std::string_view result, parameters;
    std::string expression;
    int reals = 1; // how many of the parameters are a T
};

std::optional<Real> real_function(std::string_view name) {
    const std::string same(name);
    if (is_one_of(name, {"sin",  "cos",   "tan",   "asin",   "acos",   "atan",  "sinh",  "cosh",
                         "tanh", "asinh", "acosh", "atanh",  "exp",    "exp2",  "expm1", "log",
                         "log2", "log10", "log1p", "logb",   "sqrt",   "cbrt",  "erf",   "erfc",
                         "ceil", "floor", "trunc", "lgamma", "tgamma", "round", "rint",  "fabs"}))
        return Real{"T", "T a", same + "(a)"};
    if (is_one_of(name, {"atan2", "pow", "hypot", "fmod", "remainder", "copysign", "nextafter",
                         "fdim", "fmax", "fmin"}))
        return Real{"T", "T a, T b", same + "(a, b)", 2};
    if (name == "fma")
        return Real{"T", "T a, T b, T c", "fma(a, b, c)", 3};
    if (name == "nearbyint")
        return Real{"T", "T a", "rint(a)"};
    if (name == "ilogb")
        return Real{"int", "T a", "ilogb(a)"};
    if (is_one_of(name, {"lround", "llround"}))
        return Real{"long", "T a", "round(a)"};
    if (is_one_of(name, {"lrint", "llrint"}))
        return Real{"long", "T a", "rint(a)"};
    if (is_one_of(name, {"ldexp", "scalbn"}))
        return Real{"T", "T a, int b", "ldexp(a, b)"};
    if (name == "frexp")
        return Real{"T", "T a, int *b", "frexp(a, b)"};
    if (name == "modf")
        return Real{"T", "T a, T *b", "modf(a, b)"};
    return {};
}

// A macro would break where the user has a variable of the built-in function's name.
std::string function(std::string_view name, const Real &real, std::string_view type) {
    return fmt::format("#ifndef CTRL_HAVE_{1}\n#define CTRL_HAVE_{1}\n#define T {2}\n"
                       "CTRL_DEVICE_FUNCTION {3} {0}{1}({4}) {{ return {5}; }}\n#undef T\n#endif\n",
                       library_prefix, name, type, real.result, real.parameters, real.expression);
}

std::string macro(std::string_view name, std::string_view definition) {
    return fmt::format("#define {}{}{}\n", library_prefix, name, definition);
}

std::string overloaded(std::string_view name, const Real &real) {
    constexpr std::array lists{"a", "a, b", "a, b, c"};
    constexpr std::array tests{"CTRL_IS_FLOAT(a)", "CTRL_IS_FLOAT(a) && CTRL_IS_FLOAT(b)",
                               "CTRL_IS_FLOAT(a) && CTRL_IS_FLOAT(b) && CTRL_IS_FLOAT(c)"};
    const std::string narrow = fmt::format("{}f", name), wide = fmt::format("{}_wide", name);
    return function(narrow, real, "float") + function(wide, real, "CtrlReal") +
           macro(name,
                 fmt::format("({1}) __builtin_choose_expr({2}, {0}{3}({1}), {0}{4}({1}))",
                             library_prefix, lists.at(std::ranges::count(real.parameters, ',')),
                             tests.at(real.reals - 1), narrow, wide));
}

} // namespace

std::string library_function(std::string_view name, bool cplusplus) {
    if (const auto real = real_function(name))
        return cplusplus ? overloaded(name, *real) : function(name, *real, "CtrlReal");
    if (name.ends_with('f'))
        if (const auto real = real_function(name.substr(0, name.size() - 1)))
            return function(name, *real, "float");

    // OpenCL's abs is unsigned.
    if (name == "abs" && cplusplus)
        return macro(name, "(a) ({ const __typeof__(+(a)) ctrl_a = (a); "
                           "ctrl_a <= 0 ? 0 - ctrl_a : ctrl_a; })");
    if (is_one_of(name, {"abs", "labs", "llabs"}))
        return function(name, {"T", "T a", "a < 0 ? -a : a"}, name == "abs" ? "int" : "long");
    if (is_one_of(name, {"min", "max"}))
        return macro(name, fmt::format("(a, b) {0}((__typeof__((a) + (b)))(a), "
                                       "(__typeof__((a) + (b)))(b))",
                                       name));

    if (is_one_of(name, {"memcpy", "memmove", "memset", "isnan", "isinf", "isfinite", "isnormal",
                         "signbit", "isgreater", "isgreaterequal", "isless", "islessequal",
                         "islessgreater", "isunordered"}))
        return macro(name, fmt::format(" __builtin_{}", name));
    if (name == "fpclassify") // the values are glibc's
        return macro(name, "(a) __builtin_fpclassify(0, 1, 4, 3, 2, a)");
    if (is_one_of(name, {"__builtin_nan", "__builtin_nanf"}))
        return macro(name, "(payload) NAN");
    if (is_one_of(name, {"__builtin_popcountll", "__builtin_clzll", "__builtin_ctzll"}))
        return macro(name, fmt::format(" {}", name.substr(0, name.size() - 1)));
    // A kernel has no way to stop a launch.
    if (name == "__assert_fail")
        return macro(name, R"((text, file, line, function) )"
                           R"((void)printf("%s:%d: assertion failed: %s\n", file, line, text))");
    return {};
}

} // namespace ctrl::opencl
