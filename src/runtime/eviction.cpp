#include "runtime/eviction.hpp"

#include "runtime/tiles.hpp"

namespace ctrl {
namespace {

using Leftover = Device::Leftover;

// How many of the least recently used images are searched for one that nothing is using.
constexpr int searched = 8;

bool in_use(Image &image, Predecessors &found) {
    found.restart(nullptr);
    image.tracker.users(image.storage.geometry.whole(), found);
    return !found.empty();
}

// Of the images that are not needed, one of the least recently used, and if possible an idle one.
// The list is made anew only when it has run out; an entry that has been used since is dropped.
Image *choose_victim(Runtime &runtime, Device &device, std::span<Storage *const> needed) {
    std::vector<Device::Victim> &victims = device.victims;
    for (const bool fresh : {false, true}) {
        if (fresh) {
            runtime.tiles.for_each_slot([&](TileSlot &slot) {
                if (const Image *image = slot.storage().find_image(device.memory))
                    victims.push_back({&slot, image->last_used});
            });
            std::ranges::sort(victims, std::greater{}, &Device::Victim::last_used);
        }
        Image *oldest = nullptr;
        int busy = 0;
        for (auto it = victims.end(); it != victims.begin() && busy < searched;) {
            const auto [slot, last_used] = *--it;
            Image *image = slot->occupied() ? slot->storage().find_image(device.memory) : nullptr;
            if (!image || image->last_used != last_used ||
                std::ranges::find(needed, &image->storage) != needed.end())
                it = victims.erase(it);
            else if (!in_use(*image, runtime.found))
                return image;
            else if (busy++ == 0)
                oldest = image;
        }
        if (oldest)
            return oldest;
    }
    return nullptr;
}

// The oldest release that will give back some of the device's memory, if any.
Ticket next_release(const Runtime &runtime, const Device &device) {
    for (const Runtime::Release &release : runtime.releases)
        if (release.memories & only(device.memory) && release.ticket.pending())
            return release.ticket;
    return {};
}

// Nothing waits: the buffer becomes a leftover, which is free once the image's users have ended.
void evict(Call &call, Image &image) {
    Storage &storage = image.storage;
    Device &device = *image.device;
    MemorySet lost = 0;
    storage.for_each_current([&](const Image &other) {
        lost |= &other != &image && other.device && other.device->lost() ? only(other.memory) : 0;
    });
    for (const Box &box :
         storage.coherence.held_only_by(image.memory, lost, storage.geometry.whole()))
        call.copy(box, image, storage.host_image());
    storage.coherence.evicted(image.memory, storage.geometry.whole());

    Request &request = call.begin_own(Request::Kind::release);
    image.tracker.users(storage.geometry.whole(), call.runtime.found);
    device.leftovers.push_back({std::move(image.owned_buffer),
                                device.allocation_size(storage.geometry.bytes()),
                                request.ticket()});
    request.doomed = storage.remove_image(image, request.ticket());
    call.submit(request, call.runtime.workers);
}

bool take_leftover(Device &device, Storage &tile) {
    const auto match = std::ranges::find(
        device.leftovers, device.allocation_size(tile.geometry.bytes()), &Leftover::bytes);
    if (match == device.leftovers.end())
        return false;
    Image &image = tile.add_image(device, std::move(match->buffer));
    image.tracker.summarise(tile.geometry.whole(), match->free_after, match->free_after);
    device.leftovers.erase(match);
    return true;
}

// False if none was free yet.
bool free_leftovers(Device &device) {
    return 0 < std::erase_if(device.leftovers, [&](Leftover &leftover) {
               if (leftover.free_after.pending())
                   return false;
               device.recycle(std::move(leftover.buffer), leftover.bytes);
               return true;
           });
}

std::size_t leftover_bytes(const Device &device) {
    std::size_t sum = 0;
    for (const Leftover &leftover : device.leftovers)
        sum += leftover.bytes;
    return sum;
}

bool try_to_allocate(Device &device, Storage &tile) {
    try {
        tile.image_on(device);
        return true;
    } catch (const Error &error) {
        if (error.status() != CTRL_ERROR_NO_MEMORY)
            throw;
        return false;
    }
}

// What costs least comes first: twins, idle images, freed tiles, images in use, and the reserve.
bool make_image(Call &call, Device &device, Storage &tile, std::span<Storage *const> needed) {
    Runtime &runtime = call.runtime;
    for (;;) {
        forget_ended_releases(runtime);
        const Ticket release = next_release(runtime, device);
        if (take_leftover(device, tile) || try_to_allocate(device, tile))
            return true;
        if (free_leftovers(device))
            continue;
        if (device.twin_bytes > 0 && drop_twins(call))
            return false;
        Image *victim = leftover_bytes(device) < tile.geometry.bytes()
                            ? choose_victim(runtime, device, needed)
                            : nullptr;
        if (victim && (!release.node || !in_use(*victim, runtime.found))) {
            commit([&] { evict(call, *victim); });
        } else if (release.node || !device.leftovers.empty()) {
            call.wait_for(device.leftovers.empty() ? release : device.leftovers.front().free_after);
            return false;
        } else {
            tile.add_image(device, device.allocate(tile.geometry.bytes(), Device::Reserve::use));
            return true;
        }
    }
}

} // namespace

std::size_t bytes_of(std::span<Storage *const> tiles) {
    std::size_t sum = 0;
    for (const Storage *tile : tiles)
        sum += tile->geometry.bytes();
    return sum;
}

bool could_fit(const Device &device, std::span<Storage *const> tiles) {
    std::size_t sum = 0;
    for (const Storage *tile : tiles)
        sum += device.allocation_size(tile->geometry.bytes());
    return device.memory == host_memory || sum <= device.capacity();
}

bool make_images(Call &call, Device &device, std::span<Storage *const> tiles) {
    for (Storage *tile : tiles) {
        if (!tile->find_image(device.memory) && !make_image(call, device, *tile, tiles))
            return false;
        tile->image_on(device).last_used = call.runtime.requests.serial();
    }
    return true;
}

} // namespace ctrl
