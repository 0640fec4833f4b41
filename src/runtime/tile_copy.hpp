// Ctrl_HostCopy: a task of the runtime's own, which copies one tile into another.
#pragma once

#include "runtime/tiles.hpp"

namespace ctrl {

// The target, then the source.
void issue_host_copy(Call &call, Tiles tiles);

} // namespace ctrl
