// Buffers made over the host's memory. OpenCL lets a driver keep a copy of one, and promises that
// the two agree only after a read or a write at the buffer's own host address.
#pragma once

#include "opencl/queue_lane.hpp"

namespace ctrl::opencl {

enum class Memory {
    own,           // tiles are copied to the device
    host_in_place, // kernels work on the host's images
    host_mirrored, // the same, but the driver may keep copies
};

// What CTRL_OPENCL_MEMORY asks for, if anything.
std::optional<Memory> memory_setting();

// Whether the driver uses host memory where it lies, however it is aligned, and so keeps no copy.
// Only a device that is the host's CPU can be trusted to treat every buffer as it does this one.
bool works_in_place(const Context &context);

// The bytes of its buffers that a launch touches. The elements between those of a view are left
// out, as are those of other blocks, since other requests may be using them.
class Footprint {
  public:
    Footprint(const backend::Host &host, const CtrlPrototype &prototype)
        : host_(host), prototype_(prototype) {}

    // Both sides of each are the same. What is read includes what is written, since the elements
    // that a body leaves unwritten keep their values.
    [[nodiscard]] std::vector<backend::Rect> of(const backend::Launch &launch, int parameter,
                                                bool written) const;

  private:
    const backend::Host &host_;
    const CtrlPrototype &prototype_;
};

enum class Towards { device, host };

// Makes the two agree on what the launch may read, or on what it has written. This moves nothing
// where the driver has no copy.
void reconcile(QueueLane &lane, const Footprint &footprint, const backend::Launch &launch,
               Towards towards);

} // namespace ctrl::opencl
