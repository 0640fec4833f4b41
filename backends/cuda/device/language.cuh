// Makes NVRTC accept what the host's compiler and headers accept, with the same meaning.
// CTRL_C_SOURCE is 1 where the kernel follows C's rules, and 0 where it follows those of C++.

#define _Bool bool
#define _Alignas alignas
#define _Alignof alignof
#define _Static_assert static_assert
#define __auto_type auto
#define __extension__
#define __typeof__(...) ::ctrl_library::Unreferenced<decltype(__VA_ARGS__)>
#define __null nullptr
#define register
#define typeof __typeof__
#define restrict __restrict__

// What the macros of <math.h> and <assert.h> have become on the host.
#define __builtin_inff() __builtin_bit_cast(float, 0x7f800000)
#define __builtin_inf() double(__builtin_inff())
#define __builtin_huge_valf __builtin_inff
#define __builtin_huge_val __builtin_inf
#define __builtin_nanf(payload) __builtin_bit_cast(float, 0x7fc00000)
#define __builtin_nan(payload) double(__builtin_nanf(payload))
#define __builtin_isnan ::ctrl_library::isnan
#define __builtin_isinf ::ctrl_library::isinf
#define __builtin_isinf_sign ::ctrl_library::infinite_sign
#define __builtin_isfinite ::ctrl_library::isfinite
#define __builtin_isnormal ::ctrl_library::isnormal
#define __builtin_signbit ::ctrl_library::signbit
#define __builtin_fpclassify ::ctrl_library::classify
#define __builtin_isgreater ::ctrl_library::isgreater
#define __builtin_isgreaterequal ::ctrl_library::isgreaterequal
#define __builtin_isless ::ctrl_library::isless
#define __builtin_islessequal ::ctrl_library::islessequal
#define __builtin_islessgreater ::ctrl_library::islessgreater
#define __builtin_isunordered ::ctrl_library::isunordered
#define __builtin_offsetof(T, member) ((size_t)__INTADDR__(&((T *)0)->member))
#define __assert_fail(text, file, line, function) __assertfail(text, file, line, "", 1)

#define __builtin_popcount(x) __popc(x)
#define __builtin_popcountl(x) __popcll(x)
#define __builtin_popcountll(x) __popcll(x)
#define __builtin_clz(x) __clz(x)
#define __builtin_clzl(x) __clzll(x)
#define __builtin_clzll(x) __clzll(x)
#define __builtin_ctz(x) (__ffs(x) - 1)
#define __builtin_ctzl(x) (__ffsll(x) - 1)
#define __builtin_ctzll(x) (__ffsll(x) - 1)

// The user's code is nested in this namespace, so its names hide these, and these hide CUDA's.
namespace ctrl_library {

// The 64-bit types are the ones that CUDA's atomic functions take.
#define CTRL_INTEGERS(name, T) \
    using name##_t = signed T; \
    using u##name##_t = unsigned T;
#define CTRL_INTEGERS_OF_WIDTH(bits, T, Fast) \
    CTRL_INTEGERS(int##bits, T)               \
    CTRL_INTEGERS(int_least##bits, T) CTRL_INTEGERS(int_fast##bits, Fast)
CTRL_INTEGERS_OF_WIDTH(8, char, char)
CTRL_INTEGERS_OF_WIDTH(16, short, long long)
CTRL_INTEGERS_OF_WIDTH(32, int, long long)
CTRL_INTEGERS_OF_WIDTH(64, long long, long long)
CTRL_INTEGERS(intptr, long long)
CTRL_INTEGERS(intmax, long long)
using size_t = decltype(sizeof 0);
using ptrdiff_t = long;
using ssize_t = long;
using float_t = float;
using double_t = double;

template <class T>
struct Referent {
    using Type = T;
};
template <class T>
struct Referent<T &> {
    using Type = T;
};
template <class T>
using Unreferenced = typename Referent<T>::Type;

template <bool first, class A, class B>
struct Choice {
    using Type = A;
};
template <class A, class B>
struct Choice<false, A, B> {
    using Type = B;
};
template <bool first, class A, class B>
using Either = typename Choice<first, A, B>::Type;

template <class T>
constexpr bool is_float = false;
template <>
constexpr bool is_float<float> = true;
template <class T>
constexpr bool is_real = is_float<T>;
template <>
constexpr bool is_real<double> = true;

// C computes sqrt(x) in double. C++ does too, unless every argument is a float.
template <class... T>
using Real = Either<!CTRL_C_SOURCE && (is_float<T> && ...), float, double>;

#define CTRL_REAL_FUNCTION(name)                      \
    template <class... T>                             \
    auto name(T... x) {                               \
        return ::name(static_cast<Real<T...>>(x)...); \
    }
#define CTRL_REAL_FUNCTIONS(a, b, c, d) \
    CTRL_REAL_FUNCTION(a) CTRL_REAL_FUNCTION(b) CTRL_REAL_FUNCTION(c) CTRL_REAL_FUNCTION(d)
CTRL_REAL_FUNCTIONS(sin, cos, tan, asin)
CTRL_REAL_FUNCTIONS(acos, atan, atan2, sinh)
CTRL_REAL_FUNCTIONS(cosh, tanh, asinh, acosh)
CTRL_REAL_FUNCTIONS(atanh, exp, exp2, expm1)
CTRL_REAL_FUNCTIONS(log, log2, log10, log1p)
CTRL_REAL_FUNCTIONS(logb, ilogb, pow, sqrt)
CTRL_REAL_FUNCTIONS(cbrt, hypot, erf, erfc)
CTRL_REAL_FUNCTIONS(lgamma, tgamma, ceil, floor)
CTRL_REAL_FUNCTIONS(trunc, round, lround, llround)
CTRL_REAL_FUNCTIONS(rint, lrint, llrint, nearbyint)
CTRL_REAL_FUNCTIONS(fmod, remainder, copysign, nextafter)
CTRL_REAL_FUNCTIONS(fdim, fmax, fmin, fma)
CTRL_REAL_FUNCTION(fabs)

// Only the first argument of these is a real number.
#define CTRL_MIXED_FUNCTION(name)         \
    template <class T, class U>           \
    auto name(T x, U other) {             \
        return ::name(Real<T>(x), other); \
    }
CTRL_MIXED_FUNCTION(frexp)
CTRL_MIXED_FUNCTION(ldexp)
CTRL_MIXED_FUNCTION(modf)
CTRL_MIXED_FUNCTION(scalbn)

template <class T>
auto abs(T x) {
    if constexpr (CTRL_C_SOURCE)
        return ::abs(static_cast<int>(x));
    else if constexpr (is_real<T>)
        return ::fabs(x);
    else
        return x < 0 ? -x : +x;
}

// CUDA's own overloads are ambiguous for an int beside a member of threadId.
template <class A, class B>
auto min(A a, B b) {
    return ::min(decltype(a + b)(a), decltype(a + b)(b));
}
template <class A, class B>
auto max(A a, B b) {
    return ::max(decltype(a + b)(a), decltype(a + b)(b));
}

// A float is classified as a float in both languages.
template <class T>
using Classified = Either<is_float<T>, float, double>;
template <class T>
bool isnan(T x) {
    return ::isnan(Classified<T>(x));
}
template <class T>
bool isinf(T x) {
    return ::isinf(Classified<T>(x));
}
template <class T>
bool isfinite(T x) {
    return ::isfinite(Classified<T>(x));
}
template <class T>
bool signbit(T x) {
    return ::signbit(Classified<T>(x));
}
template <class T>
bool isnormal(T x) {
    return isfinite(x) &&
           ::fabs(Classified<T>(x)) >= Classified<T>(is_float<T> ? 0x1p-126 : 0x1p-1022);
}
template <class T>
int infinite_sign(T x) {
    return !isinf(x) ? 0 : x < 0 ? -1 : 1;
}
template <class T>
int classify(int nan, int infinite, int normal, int subnormal, int zero, T x) {
    return isnan(x) ? nan : isinf(x) ? infinite : isnormal(x) ? normal : x == 0 ? zero : subnormal;
}
// The values are glibc's.
template <class T>
int fpclassify(T x) {
    return classify(0, 1, 4, 3, 2, x);
}

template <class A, class B>
bool isgreater(A a, B b) {
    return a > b;
}
template <class A, class B>
bool isgreaterequal(A a, B b) {
    return a >= b;
}
template <class A, class B>
bool isless(A a, B b) {
    return a < b;
}
template <class A, class B>
bool islessequal(A a, B b) {
    return a <= b;
}
template <class A, class B>
bool islessgreater(A a, B b) {
    return a < b || a > b;
}
template <class A, class B>
bool isunordered(A a, B b) {
    return isnan(a) || isnan(b);
}

namespace std {
using namespace ::ctrl_library;
using ::fabsf;
using ::memcpy;
using ::memset;
using ::printf;
using ::sqrtf;
using ::std::forward;
using ::std::initializer_list;
using ::std::move;

template <class T>
constexpr T min(T a, T b) {
    return b < a ? b : a;
}
template <class T>
constexpr T max(T a, T b) {
    return a < b ? b : a;
}
template <class T>
constexpr T clamp(T x, T low, T high) {
    return x < low ? low : high < x ? high : x;
}
template <class T>
constexpr void swap(T &a, T &b) {
    const T old = a;
    a = b;
    b = old;
}
} // namespace std

} // namespace ctrl_library
