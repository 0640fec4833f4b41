// Which names a piece of the user's text introduces.
#pragma once

#include "common/tokens.hpp"

#include <functional>
#include <set>

namespace ctrl::common {

using Names = std::set<std::string, std::less<>>;

// The types, tags, enumerators, variables and functions that file-scope text declares. An operator
// function is named "operator".
Names declared_names(const Tokens &tokens);

// Whether this is a word of C's type syntax, or a type that every device's prelude defines.
bool is_builtin_type_word(std::string_view name);

} // namespace ctrl::common
