#include "submit_load.hpp"

#include <apps/common/stopwatch.hpp>

#include <latch>

CTRL_KERNEL_PROTO(add_term, 1, GENERIC, 2, IN, HitTile_float, term, IO, HitTile_float, sum);
CTRL_KERNEL(add_term, GENERIC, KHitTile_float term, KHitTile_float sum,
            { hit(sum, threadId.x) += hit(term, threadId.x); });

using Gate = std::latch *;
CTRL_HOST_TASK_PROTO(hold_tile, 2, INVAL, Gate, gate, IO, HitTile_float, tile);
CTRL_HOST_TASK(hold_tile, Gate gate, HitTile_float tile) {
    gate->wait();
    hit(tile, 0) = 1;
}

namespace bench {

void launch_add(PCtrl ctrl, const HitTile_float &term, const HitTile_float &sum) {
    Ctrl_Launch(ctrl, add_term, Ctrl_Threads(1), term, sum);
}

SubmitLoad::SubmitLoad(Controllers ctrl, Crowd crowd, int64_t count)
    : ctrl_(ctrl), readers_(crowd == Crowd::pending_readers ? count : 0),
      shared_(own_(hitNewTile(float, hitNewShapeSize(1)))) {
    const int64_t live = crowd == Crowd::pending_readers ? used : count;
    const HitTile_float parent = own_(hitNewTile(float, hitNewShapeSize(live)));
    for (int64_t i = 0; i < live; i++) {
        const HitTile_float target = crowd == Crowd::views
                                         ? Ctrl_Select(float, parent, hitShape((i, i)))
                                         : own_(hitNewTile(float, hitNewShapeSize(1)));
        launch_add(ctrl.device, shared_, target);
        if (i % std::max<int64_t>(1, live / used) == 0)
            targets_.push_back(target);
    }
    ctrl.sync();
}

void SubmitLoad::issue(int64_t launches) {
    for (int64_t i = 0; i < launches; i++)
        launch_add(ctrl_.device, shared_, targets_[i % targets_.size()]);
}

double SubmitLoad::run() {
    std::latch gate(1);
    Ctrl_HostTask(ctrl_.host, hold_tile, &gate, shared_);
    issue(readers_);
    const Stopwatch clock;
    issue(batch);
    const double seconds = clock.seconds();
    gate.count_down();
    ctrl_.sync();
    return seconds;
}

} // namespace bench
