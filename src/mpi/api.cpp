// The functions of <ctrl/mpi.h> and <ctrl/distributed.h>.
#include "mpi/job.hpp"

using namespace ctrl;
using namespace ctrl::mpi;

namespace {

// Runs body(world, caller) for the call that the user wrote as `call`.
template <class Body>
void collective(CtrlSite site, const char *call, PCtrl ctrl, Body &&body) {
    extension::run(site, call, [&] {
        DistributedController &controller = DistributedController::of(ctrl);
        controller.collective(site, [&](const Caller &caller) { body(controller.world, caller); });
    });
}

PCtrl open(CtrlSite site, const char *call, MPI_Comm communicator, const char *spec,
           CtrlPolicy policy) {
    PCtrl opened = nullptr;
    extension::run(site, call, [&] { opened = Job::get().open(site, communicator, spec, policy); });
    return opened;
}

} // namespace

PCtrl ctrl_open_mpi(CtrlSite site, MPI_Comm communicator, const char *spec, CtrlPolicy policy) {
    return open(site, "Ctrl_OpenMpi", communicator, spec, policy);
}

PCtrl ctrl_open_world(CtrlSite site, const char *spec, CtrlPolicy policy) {
    return open(site, "Ctrl_OpenWorld", MPI_COMM_WORLD, spec, policy);
}

CtrlRankInfo ctrl_rank_info(CtrlSite site, PCtrl ctrl) {
    CtrlRankInfo info{};
    extension::run(site, "Ctrl_RankInfo", [&] {
        World &world = DistributedController::of(ctrl).world;
        const std::lock_guard lock(world.mutex);
        info = world.communicator.info;
    });
    return info;
}

CtrlTile ctrl_distribute(CtrlSite site, PCtrl ctrl, const CtrlType *type, HitShape shape,
                         CtrlLayout layout) {
    CtrlTile tile;
    collective(site, "Ctrl_Distribute", ctrl, [&](World &world, const Caller &caller) {
        tile = world.distribute(caller, *type, shape, layout);
    });
    return tile;
}

void ctrl_gather(CtrlSite site, PCtrl ctrl, CtrlTile to, CtrlTile from, int root) {
    collective(site, "Ctrl_Gather", ctrl,
               [&](World &world, const Caller &caller) { world.gather(caller, to, from, root); });
}

void ctrl_scatter(CtrlSite site, PCtrl ctrl, CtrlTile to, CtrlTile from, int root) {
    collective(site, "Ctrl_Scatter", ctrl,
               [&](World &world, const Caller &caller) { world.scatter(caller, to, from, root); });
}

void ctrl_broadcast(CtrlSite site, PCtrl ctrl, CtrlTile tile, size_t element_size, int root) {
    collective(site, "Ctrl_Broadcast", ctrl, [&](World &world, const Caller &caller) {
        world.broadcast(caller, tile, element_size, root);
    });
}

void ctrl_exchange_halos(CtrlSite site, PCtrl ctrl, CtrlTile tile, int64_t width) {
    collective(site, "Ctrl_ExchangeHalos", ctrl, [&](World &world, const Caller &caller) {
        world.exchange_halos(caller, tile, width);
    });
}

int ctrl_parts(CtrlSite site, PCtrl ctrl, CtrlTile tile) {
    int count = 0;
    collective(site, "Ctrl_Parts", ctrl,
               [&](World &world, const Caller &caller) { count = world.expose(caller, tile); });
    return count;
}

CtrlTile ctrl_part(CtrlSite site, CtrlTile tile, int index, int64_t halo, HitShape *where) {
    CtrlTile part;
    extension::run(site, "Ctrl_Part",
                   [&] { part = Job::get().part(site, tile, index, halo, where); });
    return part;
}
