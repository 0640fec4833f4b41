#include "runtime/hand_over.hpp"

#include "support/views.hpp"

namespace ctrl {
namespace {

// Leaves what the host must wait for in `runtime.found`.
void claim(Call &call, const Operands &operands) {
    call.controller.queue.sweep_if_due();
    commit([&] {
        for (const Operand &operand : operands) {
            operand.storage().stay.end();
            call.return_home(operand.storage(), Storage::TwinUsers::runtime);
            call.fetch(operand, operand.storage().home(), false);
            if (!operand.part)
                operand.storage().route.read(host_memory);
            if (operand.write)
                operand.storage().coherence.written(host_memory, operand.box());
        }
        call.runtime.found.restart(nullptr);
        for (const Operand &operand : operands)
            operand.storage().host_image().tracker.conflicts(operand.box(), operand.write,
                                                             call.runtime.found);
    });
}

// Hands over what it can, and returns the first poison that it meets.
FailurePtr try_hand_over(Call &call, Tiles tiles, bool write) {
    const Operands operands = operands_of(tiles, write);
    boost::container::small_vector<std::uint64_t, 4> epochs;
    for (const Operand &operand : operands)
        epochs.push_back(operand.slot->epoch());
    claim(call, operands);
    call.wait_for_found();

    // Meanwhile another thread may have used a tile, or freed it.
    FailurePtr first;
    for (std::size_t i = 0; i < tiles.size(); i++) {
        const Operand &operand = operands[i];
        if (!TileSlot::of(tiles[i].view))
            continue;
        const FailurePtr failure = Poison::anywhere()
                                       ? operand.storage().host_image().poison.find(operand.box())
                                       : nullptr;
        if (!failure && !operand.part && operand.slot->epoch() == epochs[i])
            operand.slot->open(write);
        if (!first)
            first = failure;
    }
    return first;
}

// A guard speaks for a whole tile. The views that a thread has taken are remembered here, for as
// long as no request touches their tile.
class TakenViews {
  public:
    struct Entry {
        CtrlTile tile;
        std::uint64_t epoch;
        bool write;
    };

    [[nodiscard]] bool holds(const CtrlTile &tile, std::uint64_t epoch, bool write) const {
        return std::ranges::any_of(entries_, [&](const Entry &entry) {
            return entry.epoch == epoch && entry.write >= write && same_view(entry.tile, tile);
        });
    }

    void add(const Entry &entry) { entries_[next_++ % entries_.size()] = entry; }

  private:
    std::array<Entry, 16> entries_;
    unsigned next_;
};
thread_local TakenViews taken_views;

} // namespace

void hand_over(Call &call, Tiles tiles, bool write) {
    if (const FailurePtr failure = try_hand_over(call, tiles, write))
        call.controller.queue.failures.surface(failure, call.runtime.requests.serial());
}

bool test_tiles(Call &call, Tiles tiles) {
    claim(call, operands_of(tiles, false));
    return call.runtime.found.distinct().empty();
}

bool await_tiles(Call &call, Tiles tiles, bool write, Duration limit) {
    const Operands operands = operands_of(tiles, write);
    claim(call, operands);
    // Freeing a wrap also waits for those who read a device's image of it.
    for (const Operand &operand : operands)
        if (write && !operand.part && operand.storage().wrapped())
            operand.storage().find_users(call.runtime.found);
    return call.wait_for_found(limit);
}

bool await_controller(Call &call, Duration limit) {
    std::vector<CtrlTile> wraps;
    wraps.reserve(call.controller.wraps.size());
    for (const TileSlot *slot : call.controller.wraps)
        wraps.push_back(slot->handle());
    claim(call, operands_of(wraps, true));
    call.controller.queue.find_last(call.runtime.found);
    return call.wait_for_found(limit);
}

void take(CtrlSite site, const CtrlTile &tile, bool write) {
    const std::uint64_t epoch = TileSlot::epoch_of(tile.view);
    if (taken_views.holds(tile, epoch, write))
        return;
    Runtime &runtime = Runtime::for_call();
    Call call(runtime, runtime.own, site);
    hand_over(call, {&tile, 1}, write);
    taken_views.add({tile, epoch, write});
}

void synchronise(Call &call) {
    std::vector<CtrlTile> wraps;
    for (const TileSlot *slot : std::exchange(call.controller.wraps, {}))
        wraps.push_back(slot->handle());
    const FailurePtr poison = try_hand_over(call, wraps, true);
    call.wait_for_queue();
    call.surface_failures();
    // Another controller's failure, that the user's memory should have been given.
    if (poison && poison->reported_at == 0)
        call.controller.queue.failures.surface(poison, call.runtime.requests.serial());
}

} // namespace ctrl
