// Combines the results that the pieces of a launch gave for one reduction.
#pragma once

#include "runtime/call.hpp"

namespace ctrl {

// Issues a task that gives `result` the combination of a row of them, which may be empty.
void combine_partials(Call &call, const CtrlParameter &reduction, const CtrlTile &partials,
                      const CtrlTile &result);

} // namespace ctrl
