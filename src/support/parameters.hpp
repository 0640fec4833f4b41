// Questions about a prototype's parameters and implementations.
#pragma once

#include <ctrl/descriptor.h>
#include <ctrl/tile.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

namespace ctrl {

inline constexpr std::array kind_names{"GENERIC",     "GPU",        "CPU",           "CUDA",
                                       "OPENCLGPU",   "FPGA",       "CPULIB",        "CUDALIB",
                                       "a host task", "a .cl file", "an FPGA binary"};

inline std::span<const CtrlParameter> parameters_of(const CtrlPrototype &prototype) {
    return {prototype.parameters, static_cast<std::size_t>(prototype.parameter_count)};
}

inline std::span<CtrlImplementation *const> implementations_of(const CtrlPrototype &prototype) {
    return {prototype.implementations, static_cast<std::size_t>(prototype.implementation_count)};
}

// Null if it has none of that kind.
inline CtrlImplementation *find_implementation(const CtrlPrototype &prototype, CtrlKind kind) {
    for (CtrlImplementation *implementation : implementations_of(prototype))
        if (implementation->kind == kind)
            return implementation;
    return nullptr;
}

inline const CtrlTile &tile_of(const CtrlParameter &parameter, const void *arguments) {
    return *reinterpret_cast<const CtrlTile *>(static_cast<const std::byte *>(arguments) +
                                               parameter.offset);
}

inline bool is_reduction(CtrlRole role) {
    return role >= CTRL_ROLE_REDUCE_SUM;
}

inline bool reduces(const CtrlParameter &parameter) {
    return is_reduction(parameter.role);
}

inline bool reduces(const CtrlPrototype &prototype) {
    return std::ranges::any_of(parameters_of(prototype), is_reduction, &CtrlParameter::role);
}

} // namespace ctrl
