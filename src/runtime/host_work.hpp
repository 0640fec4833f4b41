// The requests that run on the host: tasks, launches on the CPU, and copies within its memory.
#pragma once

#include "queue/request.hpp"

namespace ctrl {

// Performs a request that belongs to the workers, on the calling thread.
void run_on_host(Request &request);

} // namespace ctrl
