#include "runtime/tiles.hpp"

#include "runtime/hand_over.hpp"

namespace ctrl {
namespace {

// A loop that makes, uses and frees a tile runs ahead of the device by at most this much memory.
constexpr std::size_t max_release_bytes = std::size_t{256} << 20;
// What the smallest tile counts as, so that their number is bounded too.
constexpr std::size_t least_release_bytes = max_release_bytes / Queue::capacity;

// Waits until the freed tiles that work in flight still uses hold at most `bytes`. False if there
// were none.
bool wait_for_releases(Call &call, std::size_t bytes) {
    Runtime &runtime = call.runtime;
    const bool any = !runtime.releases.empty();
    while (runtime.release_bytes > bytes) {
        std::erase_if(runtime.releases, [&](const Runtime::Release &release) {
            const bool ended = !release.ticket.pending();
            runtime.release_bytes -= ended ? release.bytes : 0;
            return ended;
        });
        // Half of them, so that the list is not searched at every call.
        if (runtime.release_bytes > bytes)
            call.wait_for(runtime.releases[runtime.releases.size() / 2].ticket);
    }
    return any;
}

// The storage is destroyed by the request that follows its last user, or here if there is none.
void release(Call &call, TileSlot &slot) {
    Runtime &runtime = call.runtime;
    if (slot.storage().wrapped()) {
        runtime.own.wraps.erase(&slot);
        for (Controller &controller : runtime.controllers)
            controller.wraps.erase(&slot);
    }
    std::unique_ptr<Storage> storage = runtime.tiles.remove(slot);
    runtime.found.restart(nullptr);
    storage->find_users(runtime.found);
    if (storage->wrapped()) {
        call.wait_for_found(); // a device may be using the user's memory in place
    } else if (!runtime.found.distinct().empty()) {
        commit([&] {
            Request &request = call.begin_own(Request::Kind::release);
            storage->find_users(runtime.found);
            const std::size_t bytes = std::max(storage->geometry.bytes(), least_release_bytes);
            MemorySet memories = 0;
            storage->for_each_current([&](const Image &image) { memories |= only(image.memory); });
            runtime.releases.push_back({request.ticket(), bytes, memories});
            runtime.release_bytes += bytes;
            request.doomed = std::move(storage);
            call.submit(request, runtime.workers);
        });
        return;
    }
    call.lock.unlock();
    storage.reset();
    call.lock.lock();
}

} // namespace

Operands operands_of(Tiles tiles, bool write) {
    Operands operands;
    try {
        for (const CtrlTile &tile : tiles)
            operands.emplace_back(tile, write);
    } catch (const Error &) {
        if (tiles.size() == 1)
            throw;
        throw current_error(fmt::format("tile {}", operands.size() + 1), CTRL_ERROR_INVALID);
    }
    return operands;
}

void forget_ended_releases(Runtime &runtime) {
    for (; !runtime.releases.empty() && !runtime.releases.front().ticket.pending();
         runtime.releases.pop_front())
        runtime.release_bytes -= runtime.releases.front().bytes;
}

bool drop_twins(Call &call) {
    Runtime &runtime = call.runtime;
    runtime.found.restart(nullptr);
    runtime.tiles.for_each_slot(
        [&](TileSlot &slot) { slot.storage().find_users_of_twins(runtime.found); });
    bool any = !runtime.found.empty();
    call.wait_for_found();
    runtime.tiles.for_each_slot(
        [&](TileSlot &slot) { any |= slot.storage().drop_idle_twins(runtime.found); });
    return any;
}

CtrlTile new_tile(Runtime &runtime, CtrlSite site, const CtrlType &type, const HitShape &shape) {
    const Geometry geometry(shape, type.size);
    Call call(runtime, runtime.own, site);
    const auto add = [&] {
        return runtime.tiles.add(std::make_unique<Storage>(geometry, runtime.host_cache, site));
    };
    try {
        return add();
    } catch (const Error &error) {
        if (error.status() != CTRL_ERROR_NO_MEMORY || !wait_for_releases(call, 0))
            throw;
    }
    return add();
}

CtrlTile wrap_tile(Runtime &runtime, CtrlSite site, const CtrlType &type, void *data,
                   const HitShape &shape) {
    const Geometry geometry(shape, type.size);
    if (!data && geometry.bytes() > 0)
        raise(CTRL_ERROR_INVALID, "the pointer is NULL");
    if (reinterpret_cast<std::uintptr_t>(data) % type.alignment != 0)
        raise(CTRL_ERROR_INVALID, "the pointer is not aligned to the {} bytes that {} needs",
              type.alignment, type.name);
    auto storage = std::make_unique<Storage>(geometry, static_cast<std::byte *>(data), site);
    const std::lock_guard lock(runtime.issue_lock);
    return runtime.tiles.add(std::move(storage));
}

void free_tiles(Call &call, Tiles tiles) {
    boost::container::small_vector<CtrlTile, 4> owners, wraps;
    for (const CtrlTile &tile : tiles)
        if (!tile.view.selected)
            owners.push_back(tile);
    for (const Operand &operand : operands_of({owners.data(), owners.size()}, true))
        if (operand.storage().wrapped())
            wraps.push_back(operand.slot->handle());

    // The tiles are freed even if a wrap's data turns out to be poisoned.
    std::exception_ptr error;
    try {
        hand_over(call, {wraps.data(), wraps.size()}, true);
    } catch (const Error &) {
        error = std::current_exception();
    }
    wait_for_releases(call, max_release_bytes);
    for (const CtrlTile &tile : owners)
        if (TileSlot *slot = TileSlot::of(tile.view))
            release(call, *slot);
    if (error)
        std::rethrow_exception(error);
}

} // namespace ctrl
