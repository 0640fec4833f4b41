#include "mpi/controller.hpp"

#include "mpi/job.hpp"
#include "support/setting.hpp"

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace ctrl::mpi {
namespace {

bool takes_device_addresses(std::string_view device) {
    if (const std::string setting = setting_of("CTRL_MPI_DEVICE_ADDRESSES"); !setting.empty()) {
        if (setting != "0" && setting != "1")
            raise(CTRL_ERROR_INVALID, "CTRL_MPI_DEVICE_ADDRESSES is '{}': set it to 0 or 1",
                  setting);
        return setting == "1";
    }
    bool cuda_aware = false;
#if defined(MPIX_CUDA_AWARE_SUPPORT)
    cuda_aware = MPIX_Query_cuda_support() == 1;
#endif
    return cuda_aware && device.starts_with("cuda:");
}

} // namespace

DistributedController::DistributedController(Job &job, World &of, PCtrl opened, CtrlPolicy policy)
    : world(of), ctrl(opened), job_(job), synchronous_(policy == CTRL_POLICY_SYNC),
      on_device_(takes_device_addresses(Ctrl_Device(opened).name)) {
    extension::attach(ctrl, this);
}

DistributedController &DistributedController::of(PCtrl ctrl) {
    auto *controller = dynamic_cast<DistributedController *>(extension::layer_of(ctrl));
    if (!controller)
        raise(CTRL_ERROR_INVALID, "the controller is not distributed: open it with Ctrl_OpenWorld");
    return *controller;
}

void DistributedController::check_open() const {
    job_.check_usable();
}

void DistributedController::launch(CtrlSite site, const CtrlPrototype &prototype,
                                   const Ctrl_Thread &threads, const void *arguments) {
    collective(site,
               [&](const Caller &caller) { world.launch(caller, prototype, threads, arguments); });
}

void DistributedController::host_task(CtrlSite site, int lane, const CtrlPrototype &prototype,
                                      const void *arguments) {
    collective(site,
               [&](const Caller &caller) { world.host_task(caller, lane, prototype, arguments); });
}

// A tile of one element is what a reduction gives to every rank.
CtrlTile DistributedController::allocate(CtrlSite site, const CtrlType &type,
                                         const HitShape &shape) {
    if (elements_of(extension::stand_in(type, shape, 1).view) == 1)
        return ctrl_tile_new(site, &type, shape);
    CtrlTile tile;
    collective(site, [&](const Caller &caller) {
        tile = world.distribute(caller, type, shape, Ctrl_Blocks(Ctrl_Topology(0)));
    });
    return tile;
}

bool DistributedController::on_tiles(CtrlSite site, extension::TileCall call,
                                     std::span<const CtrlTile> tiles) {
    bool ready = true;
    collective(site, [&](const Caller &caller) { ready = world.on_tiles(caller, call, tiles); });
    return ready;
}

void DistributedController::sync(CtrlSite site) {
    collective(site, [&](const Caller &caller) { world.sync(caller, "Ctrl_GlobalSync"); });
}

// It waits for no other rank's call, since one that has failed destroys its controllers too.
void DistributedController::destroy(CtrlSite site) {
    ctrl_sync(site, ctrl);
    extension::attach(ctrl, nullptr);
    ctrl_destroy(site, ctrl);
    job_.forget(*this);
}

} // namespace ctrl::mpi
