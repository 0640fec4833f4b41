#include "scheduling/cost_model.hpp"

#include "support/parameters.hpp"

#include <ctrl/tile.h>

#include <bit>
#include <cstring>
#include <span>

namespace ctrl {
namespace {

// A large struct is data rather than settings.
constexpr std::size_t most_struct_bytes = 64;

template <class T>
T load(const std::byte *bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

// About the base-2 logarithm: a real's exponent, or the length of an integer.
std::uint64_t magnitude(const std::byte *bytes, std::size_t size, bool real) {
    if (real)
        return size == sizeof(float) ? load<std::uint32_t>(bytes) >> 23U
                                     : load<std::uint64_t>(bytes) >> 52U;
    const std::int64_t value = size == 1   ? load<std::int8_t>(bytes)
                               : size == 2 ? load<std::int16_t>(bytes)
                               : size == 4 ? load<std::int32_t>(bytes)
                                           : load<std::int64_t>(bytes);
    return 1 + std::bit_width(static_cast<std::uint64_t>(value < 0 ? ~value : value));
}

} // namespace

CostModel::CostModel(const CtrlPrototype &prototype) {
    constexpr std::size_t word = sizeof(std::int32_t);
    for (const CtrlParameter &parameter : parameters_of(prototype)) {
        const CtrlType &type = parameter.type;
        if (parameter.role != CTRL_ROLE_INVAL)
            numbers_.push_back(
                {parameter.offset + offsetof(CtrlTile, view.last), sizeof(std::int64_t), false});
        else if (type.type_class != CTRL_CLASS_OPAQUE)
            numbers_.push_back({parameter.offset, type.size, type.type_class == CTRL_CLASS_REAL});
        else
            for (std::size_t at = 0; at + word <= std::min(type.size, most_struct_bytes);
                 at += word)
                numbers_.push_back({parameter.offset + at, word, false});
    }
}

// Numbers within a factor of about four are alike.
CostModel::Case CostModel::case_of(const std::byte *arguments) const {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    std::uint64_t hash = 0;
    for (const auto &[offset, size, real] : numbers_)
        hash = (hash + magnitude(arguments + offset, size, real) / 2) * golden_ratio;
    return static_cast<Case>(hash >> 32U);
}

} // namespace ctrl
