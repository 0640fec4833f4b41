// Issuing kernels and host tasks.
#pragma once

#include "runtime/runtime.hpp"

namespace ctrl {

void issue_launch(Runtime &runtime, Controller &controller, CtrlSite site,
                  const CtrlPrototype &prototype, const Ctrl_Thread &threads,
                  const void *arguments);

void issue_host_task(Runtime &runtime, Controller &controller, CtrlSite site, int lane,
                     const CtrlPrototype &prototype, const void *arguments);

} // namespace ctrl
