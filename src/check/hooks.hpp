// Where the runtime hands its tasks to the checker.
#pragma once

#include "check/switch.hpp"
#include "pieces/footprint.hpp"

namespace ctrl {
class Runtime;
struct Request;
} // namespace ctrl

namespace ctrl::checker {

// Reads CTRL_CHECK, and returns whether it is set.
bool start();

// Issues a launch to the host's workers, under the checker. False if it cannot be checked, and is
// left to the controller's own devices.
bool issue(Runtime &runtime, CtrlController &controller, CtrlSite site, const LaunchCall &launch,
           const Block &block);

// Runs any launch that the workers have been given.
void launch(Runtime &runtime, const Request &request);

// Calls a host task or a library kernel.
void call(const Request &request, const CtrlBlock &block);

} // namespace ctrl::checker
