// The user's types and helpers, as the C text that stands before the operators.
#pragma once

#include "streams/pipeline.hpp"

#include <span>

namespace ctrl::streams {

// Of a file's list it takes only what the operators name, directly or not: the rest may be C++.
std::string declarations_for(std::span<const Operator> operators, const CtrlPipeline &given);

} // namespace ctrl::streams
