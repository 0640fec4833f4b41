// The CPU backend. It is part of libctrl, and its lanes run each command before they return.
#pragma once

#include "host/worker_pool.hpp"

#include <ctrl/backend.hpp>

namespace ctrl {

std::unique_ptr<backend::Backend> make_cpu_backend(const Topology &topology, WorkerPool &workers);

} // namespace ctrl
