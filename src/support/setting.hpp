// Reading the environment, where a variable that is empty counts as one that is not set.
#pragma once

#include <cstdlib>
#include <string>

namespace ctrl {

inline std::string setting_of(const char *variable) {
    const char *text = std::getenv(variable);
    return text ? text : "";
}

} // namespace ctrl
