// A tile's bytes in one memory. All images of a tile are laid out alike.
#pragma once

#include "coherence/coherence.hpp"
#include "dependencies/tracker.hpp"
#include "errors/poison.hpp"
#include "memory/host_block.hpp"

namespace ctrl {

class Device;
class Storage;

// The issue lock guards the tracker and `last_used`.
struct Image {
    // In a device's own memory.
    Image(Storage &tile, Device &owner, std::unique_ptr<backend::Buffer> memory_of_owner);
    // In the host's. A block that is worth keeping goes to `cache` afterwards.
    Image(Storage &tile, std::unique_ptr<HostBlock> host_block, HostCache *cache);
    Image(const Image &) = delete;
    Image &operator=(const Image &) = delete;
    ~Image();

    // What the kernels of `user` are given: for a host image, its pin. May throw.
    backend::Buffer &buffer_for(Device &user);

    Storage &storage;
    const MemoryId memory = host_memory;

    Device *const device = nullptr;
    std::unique_ptr<backend::Buffer> owned_buffer; // until it is evicted
    backend::Buffer *const buffer = nullptr;       // with a device
    std::unique_ptr<HostBlock> block;              // without
    HostCache *const block_cache = nullptr;

    std::byte *const address;    // null on a device whose memory has no addresses
    std::uint64_t last_used = 0; // the serial of a request
    Tracker tracker;
    Poison poison;
};

} // namespace ctrl
