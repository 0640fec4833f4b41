// Buffers made over the host's memory. OpenCL lets a driver keep a copy of one, and promises that
// the two agree only after a read or a write at the buffer's own host address.
#pragma once

#include "opencl/queue_lane.hpp"

namespace ctrl::opencl {

// Whether the driver uses host memory where it lies, however it is aligned, and so keeps no copy.
bool works_in_place(const Context &context);

enum class Towards { device, host };

// Makes the two agree on the launch's tiles: on those that it may read, or on those that it has
// written. This moves nothing where the driver has no copy. The elements between those of a view
// are left alone, since others may be using them.
void reconcile(QueueLane &lane, std::span<const CtrlParameter> parameters,
               const backend::Launch &launch, Towards towards);

} // namespace ctrl::opencl
