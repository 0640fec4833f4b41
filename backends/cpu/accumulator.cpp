#include "cpu/accumulator.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace ctrl {
namespace {

template <class T, CtrlRole role>
struct Operation {
    using Limits = std::numeric_limits<T>;

    static constexpr T identity() {
        if (role == CTRL_ROLE_REDUCE_MIN)
            return Limits::has_infinity ? Limits::infinity() : Limits::max();
        if (role == CTRL_ROLE_REDUCE_MAX)
            return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
        return 0;
    }

    static T combine(T a, T b) {
        if (role == CTRL_ROLE_REDUCE_MIN)
            return std::min(a, b);
        if (role == CTRL_ROLE_REDUCE_MAX)
            return std::max(a, b);
        return a + b;
    }

    static void clear(std::byte *values, std::size_t count) {
        std::fill_n(reinterpret_cast<T *>(values), count, identity());
    }

    static void fold(std::byte *bytes, std::size_t count) {
        T *values = reinterpret_cast<T *>(bytes);
        while (count > 1) {
            const std::size_t kept = (count + 1) / 2;
            for (std::size_t i = 0; i < count - kept; i++)
                values[i] = combine(values[i], values[kept + i]);
            count = kept;
        }
    }
};

template <class T, CtrlRole role>
void bind(Accumulator &accumulator) {
    accumulator.clear = Operation<T, role>::clear;
    accumulator.fold = Operation<T, role>::fold;
}

template <class T>
void bind_role(Accumulator &accumulator, CtrlRole role) {
    if (role == CTRL_ROLE_REDUCE_MIN)
        bind<T, CTRL_ROLE_REDUCE_MIN>(accumulator);
    else if (role == CTRL_ROLE_REDUCE_MAX)
        bind<T, CTRL_ROLE_REDUCE_MAX>(accumulator);
    else
        bind<T, CTRL_ROLE_REDUCE_SUM>(accumulator);
}

// Signed sums are made unsigned, so that a partial sum may wrap.
template <class Signed>
void bind_integer(Accumulator &accumulator, const CtrlParameter &parameter) {
    if (parameter.type.type_class == CTRL_CLASS_SIGNED && parameter.role != CTRL_ROLE_REDUCE_SUM)
        bind_role<Signed>(accumulator, parameter.role);
    else
        bind_role<std::make_unsigned_t<Signed>>(accumulator, parameter.role);
}

} // namespace

Accumulator::Accumulator(const CtrlParameter &parameter)
    : size(parameter.type.size), offset(parameter.offset) {
    if (parameter.type.type_class == CTRL_CLASS_REAL && size == sizeof(float))
        bind_role<float>(*this, parameter.role);
    else if (parameter.type.type_class == CTRL_CLASS_REAL)
        bind_role<double>(*this, parameter.role);
    else if (size == 1)
        bind_integer<std::int8_t>(*this, parameter);
    else if (size == 2)
        bind_integer<std::int16_t>(*this, parameter);
    else if (size == 4)
        bind_integer<std::int32_t>(*this, parameter);
    else
        bind_integer<std::int64_t>(*this, parameter);
}

} // namespace ctrl
