// Copies and fills within the host's memory. Large ones are spread over the workers.
#pragma once

#include "host/worker_pool.hpp"

#include <ctrl/backend.hpp>

namespace ctrl {

// A device reads or writes host memory at half its speed where the lines are in a core's own cache.
// So a copy is told what happens next to each side.
struct CopyHints {
    bool device_writes_source = false;
    bool target_unused_by_cores = false; // a device reads it next, or nothing does for long
};

void copy_rect(WorkerPool &pool, std::byte *to, const std::byte *from, const backend::Rect &rect,
               CopyHints hints = {});
void zero_rect(WorkerPool &pool, std::byte *to, const backend::Rect &rect);

} // namespace ctrl
