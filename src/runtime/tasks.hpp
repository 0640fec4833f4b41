// Issuing kernels and host tasks.
#pragma once

#include "pieces/footprint.hpp"
#include "runtime/call.hpp"

#include <functional>

namespace ctrl {

void issue_launch(Runtime &runtime, Controller &controller, CtrlSite site,
                  const CtrlPrototype &prototype, const Ctrl_Thread &threads,
                  const void *arguments);

void issue_block(Runtime &runtime, Controller &controller, CtrlSite site, const LaunchCall &launch,
                 const Block &block);

// The first step of a call that issues a task.
void admit(Call &call);

// Streams it if it does not fit. It may leave the lock released.
Ticket launch_whole(Call &call, const LaunchCall &launch, Device &device, const Routine &routine,
                    Pace *pace);

void issue_together(Runtime &runtime, Controller &controller, CtrlSite site,
                    const JointLaunch &gathered);

// Waits for those of the controller's requests that are wanted. That stops an endless one.
void wait_for_launches(Runtime &runtime, Controller &controller, CtrlSite site,
                       const std::function<bool(const Request &)> &wanted);

void issue_on_workers(Call &call, const BuiltIn &built_in, const void *arguments);

void issue_host_task(Runtime &runtime, Controller &controller, CtrlSite site, int lane,
                     const CtrlPrototype &prototype, const void *arguments);

} // namespace ctrl
