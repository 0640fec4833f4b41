// Descriptions of native kernels, read from JSON. docs/descriptions.md gives the format.
#pragma once

#include "dynamic/definition.hpp"

#include <ctrl/function.h>

namespace ctrl::dynamic {

// It is constant once it has been made, and lives until the process ends.
struct Description : CtrlDescription {
    static const Description &of(const CtrlDescription &description) {
        return static_cast<const Description &>(description);
    }

    std::unique_ptr<Definition> definition;
    std::vector<CtrlPort> input_ports, output_ports;
    std::deque<std::string> names;
    std::size_t alignment = 1; // that the kernel needs of memory that it is given in place
    // The positions whose pointers the source declares const. The kernel may write through others.
    std::bitset<CTRL_MAX_PARAMETERS> only_read;
};

const Description &read_description(const std::string &path);

} // namespace ctrl::dynamic
