// Priority inheritance: what an urgent request waits for becomes as urgent.
#pragma once

#include "queue/request.hpp"

namespace ctrl {

// Raises every request that this one waits for, however indirectly. It needs the issue lock.
void pass_priority_back(const Request &request);

} // namespace ctrl
