// The text that names a kernel and its parameters. <ctrl/dynamic.h> gives its grammar.
#pragma once

#include <ctrl/descriptor.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ctrl::dynamic {

struct Signature {
    struct Parameter {
        std::string name, type; // the type as it was spelled
        CtrlRole role = CTRL_ROLE_INVAL;
        std::optional<CtrlAccess> access{}; // without its offset
    };

    std::string name;
    std::vector<Parameter> parameters;
    std::optional<CtrlWorkGroup> work_group;
};

Signature parse_signature(std::string_view text);

// Whether C allows it as a name, keywords aside.
bool is_identifier(std::string_view text);

} // namespace ctrl::dynamic
