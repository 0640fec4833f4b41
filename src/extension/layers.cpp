// The functions of <ctrl/extension.hpp>, but for deferred requests.
#include "extension/dispatch.hpp"
#include "trace/recorder.hpp"

namespace ctrl::extension {
namespace {

// A stand-in's guard is this slot's, which is never open, and its key is never the slot's.
constinit const TileSlot stand_in_slot;
constexpr std::uint32_t key_step = 4;
// No memory can be here.
constexpr std::uintptr_t stand_in_address = std::uintptr_t{1} << 62;

} // namespace

void attach(PCtrl ctrl, Layer *layer) {
    checked(ctrl).layer = layer;
}

Layer *layer_of(PCtrl ctrl) {
    return checked(ctrl).layer;
}

// The body may be what starts the runtime.
void run(CtrlSite site, const char *call, const std::function<void()> &body) {
    const Inside inside;
    try {
        if (runtime_started())
            Runtime::for_call();
        body();
    } catch (...) {
        fatal(error_of_call(site, call, nullptr).what());
    }
}

void fail(const char *message) {
    fatal(message);
}

void install(Hooks &hooks) {
    installed_hooks = &hooks;
    Runtime::get();
}

bool runtime_started() {
    return Runtime::started();
}

bool any_worker_asleep() {
    return Runtime::get().workers.any_asleep();
}

CtrlTile stand_in(const CtrlType &type, const HitShape &shape, std::uint32_t number) {
    CtrlTile tile{reinterpret_cast<void *>(stand_in_address), Geometry(shape, type.size).view()};
    tile.view.guard = reinterpret_cast<const std::uint32_t *>(&stand_in_slot);
    tile.view.key = number * key_step;
    return tile;
}

bool is_stand_in(const CtrlView &view) {
    return static_cast<const void *>(view.guard) == &stand_in_slot;
}

std::optional<StandIn> as_stand_in(const CtrlTile &tile) {
    if (!is_stand_in(tile.view))
        return {};
    return StandIn{tile.view.key / key_step,
                   reinterpret_cast<std::uintptr_t>(tile.data) - stand_in_address};
}

std::chrono::nanoseconds trace_time() {
    return Duration(trace::on() ? trace::recorder->now() : 0);
}

void finish_trace() {
    if (trace::on())
        trace::recorder->finish(for_ever);
}

} // namespace ctrl::extension
