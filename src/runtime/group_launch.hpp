// A launch on a group: cut among its members, or given whole to one.
#pragma once

#include "pieces/footprint.hpp"
#include "runtime/call.hpp"

namespace ctrl {

// The block is the whole space, unless the launch has placements.
void launch_on_group(Runtime &runtime, Controller &controller, CtrlSite site,
                     const LaunchCall &launch, const Block &block);

} // namespace ctrl
