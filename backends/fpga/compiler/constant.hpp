// The numbers in a PIPELINE, which may be expressions of macros.
#pragma once

#include "common/tokens.hpp"

namespace ctrl::fpga {

// An integer constant expression of + - * / % << >> and brackets.
int evaluate(const common::Tokens &tokens);

} // namespace ctrl::fpga
