// Copies and fills within the host's memory. Large ones are spread over the workers.
#pragma once

#include "host/worker_pool.hpp"

#include <ctrl/backend.hpp>

namespace ctrl {

void copy_rect(WorkerPool &pool, std::byte *to, const std::byte *from, const backend::Rect &rect);
void zero_rect(WorkerPool &pool, std::byte *to, const backend::Rect &rect);

} // namespace ctrl
