// Questions about a prototype's parameters.
#pragma once

#include <ctrl/descriptor.h>

#include <algorithm>
#include <span>

namespace ctrl {

inline std::span<const CtrlParameter> parameters_of(const CtrlPrototype &prototype) {
    return {prototype.parameters, static_cast<std::size_t>(prototype.parameter_count)};
}

inline bool reduces(const CtrlParameter &parameter) {
    return parameter.role >= CTRL_ROLE_REDUCE_SUM;
}

inline bool reduces(const CtrlPrototype &prototype) {
    return std::ranges::any_of(parameters_of(prototype),
                               [](const CtrlParameter &one) { return reduces(one); });
}

} // namespace ctrl
