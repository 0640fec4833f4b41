// Finds room on each device for its share of a cut launch.
#include "runtime/cut_launch.hpp"
#include "runtime/eviction.hpp"

namespace ctrl {
namespace {

using Tile = Footprint::Tile;

// All of a launch's requests are made at once, and each piece takes a few kilobytes.
constexpr std::int64_t most_pieces = 65536;

// Tiles that all pieces use alike stay on the device if they take at most this part of it.
constexpr std::size_t resident_part = 4;

// Enough that a piece does not wait for an earlier one's result to be fetched.
constexpr std::int64_t results_a_seat = 8;

std::vector<TaskOperand> checked_operands(const LaunchCall &launch) {
    std::vector<TaskOperand> operands;
    gather_operands(launch.prototype, launch.arguments, operands);
    return operands;
}

} // namespace

CutLaunch::CutLaunch(Call &call, const LaunchCall &launch)
    : call_(call), launch_(launch), operands_(checked_operands(launch)), footprint_(launch),
      scratch_(call) {
    for (const Tile &a : footprint_.tiles())
        for (const Tile &b : footprint_.tiles())
            tangled_ |= a.first_alike < b.first_alike &&
                        conflict({a.given.tile, a.parameter}, {b.given.tile, b.parameter});
}

bool CutLaunch::seat(std::span<const Share> shares, std::size_t further) {
    auto pieces = static_cast<std::int64_t>(further);
    sole_ = further == 0 && shares.size() == 1 && !shares[0].device->thread() &&
            threads_in(shares[0].block) > 0;
    for (const Share &share : shares) {
        if (threads_in(share.block) == 0)
            continue;
        if (launch_.placements)
            footprint_.check_held(share.block, share.cutting);
        try {
            if (!seat_one(share, further == 0))
                return false;
        } catch (const Error &error) {
            if (error.status() == CTRL_ERROR_NO_MEMORY)
                throw NoRoom(error, *share.device);
            throw;
        }
        const std::optional<Tiling> &tiling = seats_[share.device].tiling;
        pieces += tiling ? tiling->pieces() : 1;
        if (!tiling)
            reserve_rims(share);
    }
    if (sole_)
        return true;
    const auto room = std::bit_ceil<std::uint64_t>(std::max<std::int64_t>(pieces, 16));
    for (const CtrlParameter *reduction : footprint_.reductions())
        partials_.push_back(scratch_.borrow(nullptr, 1, {static_cast<std::int64_t>(room), 1, 1, 1},
                                            reduction->type.size, Tiling::most_windows));
    return true;
}

bool CutLaunch::seat_one(const Share &share, bool may_stream) {
    Seat &seat = seats_[share.device];
    for (const CtrlParameter *reduction : footprint_.reductions())
        seat.results.push_back(sole_ ? launch_.tile(*reduction)
                                     : scratch_.borrow(share.device, 1, {results_a_seat, 1, 1, 1},
                                                       reduction->type.size, Tiling::most_windows));
    for (const CtrlTile &results : seat.results)
        add_once(seat.storages, storage_of(results));
    for (const Tile &tile : footprint_.tiles())
        add_once(seat.storages, storage_of(tile.given.tile));
    try {
        if (!may_stream || could_fit(*share.device, span_of(seat.storages)))
            return make_room(share, seat);
    } catch (const Error &error) {
        // Another process may hold much of the memory.
        if (error.status() != CTRL_ERROR_NO_MEMORY || share.device->memory == host_memory ||
            !may_stream)
            throw;
    }
    plan_streaming(share, seat);
    return make_room(share, seat);
}

bool CutLaunch::make_room(const Share &share, Seat &seat) {
    Device &device = *share.device;
    if (!make_images(call_, device, span_of(seat.storages)))
        return false;
    if (share.routine->kernel && device.thread())
        for (Storage *storage : seat.storages)
            storage->image_on(device).buffer_for(device);
    return true;
}

void CutLaunch::plan_streaming(const Share &share, Seat &seat) {
    Device &device = *share.device;
    const std::span<const Tile> tiles = footprint_.tiles();
    const std::size_t whole_bytes = bytes_of(span_of(seat.storages));
    seat.storages.resize(seat.results.size());
    if (tangled_)
        refuse(device, whole_bytes, "its views overlap, so it cannot be cut");
    if (share.routine->kernel && share.routine->kernel->endless)
        refuse(device, whole_bytes, "an endless kernel cannot be cut");

    // The rest is for partial results, and for what the driver needs.
    std::size_t budget = device.capacity() - device.capacity() / 16;
    std::size_t resident = device.capacity() / resident_part;
    std::vector<std::size_t> windowed;
    for (std::size_t i = 0; i < tiles.size(); i++) {
        Storage &storage = storage_of(tiles[i].given.tile);
        const std::size_t bytes = device.allocation_size(storage.geometry.bytes());
        const bool stays = std::ranges::none_of(tiles, [&](const Tile &other) {
            return &storage_of(other.given.tile) == &storage &&
                   (other.reach.follows(0) || other.reach.follows(1));
        });
        if (std::ranges::find(seat.storages, &storage) != seat.storages.end())
            continue;
        if (stays && bytes <= resident) {
            seat.storages.push_back(&storage);
            resident -= bytes;
            budget -= bytes;
        } else if (tiles[i].first_alike == i) {
            windowed.push_back(i);
        }
    }

    const Tiling &tiling =
        seat.tiling.emplace(footprint_, windowed, share.block, share.cutting, budget);
    if (tiling.bytes() > budget)
        refuse(device, tiling.bytes() + device.capacity() / resident_part - resident,
               launch_.prototype.access
                   ? "it cannot be cut into smaller pieces"
                   : "it has no CTRL_KERNEL_ACCESS by which to cut it into pieces");
    if (tiling.pieces() > most_pieces)
        refuse(device, whole_bytes, "that makes more than 65536 pieces");

    // A launch of one piece overlaps with the next, if that finds other windows.
    const int spares = tiling.pieces() == 1 ? Tiling::most_windows - 1 : 0;
    seat.windows.resize(tiles.size());
    for (const std::size_t i : windowed) {
        for (int count = tiling.window_count(i); count > 0; count--) {
            const CtrlTile window =
                scratch_.borrow(&device, tiles[i].given.tile.view.rank, tiling.window_extents(i),
                                tiles[i].parameter.type.size, spares);
            seat.windows[i].tiles.push_back(window);
            seat.storages.push_back(&storage_of(window));
        }
    }
}

void CutLaunch::refuse(const Device &device, std::size_t bytes, const char *why) const {
    raise(CTRL_ERROR_NO_MEMORY, "it needs {} of memory at once, and {}; {}: use smaller tiles",
          byte_size(bytes), device.describe_memory(), why);
}

} // namespace ctrl
