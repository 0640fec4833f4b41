// A distributed controller: each of its calls becomes one of its World.
#pragma once

#include "mpi/world.hpp"

namespace ctrl::mpi {

class Job;

// The layer of one controller. The core's own controller is always asynchronous, so that messages
// and kernels overlap within a call under either policy.
class DistributedController final : public extension::Layer {
  public:
    DistributedController(Job &job, World &of, PCtrl opened, CtrlPolicy policy);

    // Throws unless the controller is a distributed one.
    static DistributedController &of(PCtrl ctrl);

    // Runs body(caller) as one collective call.
    template <class Body>
    void collective(CtrlSite site, Body &&body) {
        check_open();
        const std::lock_guard lock(world.mutex);
        body(Caller{site, ctrl, world.communicator, on_device_});
        world.communicator.postman.settle();
        if (synchronous_)
            ctrl_sync(site, ctrl);
    }

    void launch(CtrlSite site, const CtrlPrototype &prototype, const Ctrl_Thread &threads,
                const void *arguments) override;
    void host_task(CtrlSite site, int lane, const CtrlPrototype &prototype,
                   const void *arguments) override;
    CtrlTile allocate(CtrlSite site, const CtrlType &type, const HitShape &shape) override;
    bool on_tiles(CtrlSite site, extension::TileCall call,
                  std::span<const CtrlTile> tiles) override;
    void sync(CtrlSite site) override;
    void destroy(CtrlSite site) override;

    World &world;
    CtrlController *const ctrl;

  private:
    void check_open() const;

    Job &job_;
    const bool synchronous_, on_device_;
};

} // namespace ctrl::mpi
