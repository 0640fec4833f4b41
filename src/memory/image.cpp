#include "memory/image.hpp"

#include "devices/device.hpp"

namespace ctrl {

Image::Image(Storage &tile, Device &owner, std::unique_ptr<backend::Buffer> memory_of_owner)
    : storage(tile), memory(owner.memory), device(&owner), owned_buffer(std::move(memory_of_owner)),
      buffer(owned_buffer.get()), address(buffer->address()),
      tracker(tile.geometry.extents(), tile.empty_accesses), poison(tile.geometry.extents()) {}

Image::Image(Storage &tile, std::unique_ptr<HostBlock> host_block, HostCache *cache)
    : storage(tile), block(std::move(host_block)), block_cache(cache), address(block->address()),
      tracker(tile.geometry.extents(), tile.empty_accesses), poison(tile.geometry.extents()) {}

Image::~Image() {
    if (block && last_used > 0)
        block->note_use();
    if (owned_buffer) {
        device->recycle(std::move(owned_buffer), device->allocation_size(storage.geometry.bytes()));
    } else if (block && block->worth_keeping()) {
        const std::size_t bytes = block->bytes();
        block_cache->keep(std::move(block), bytes);
    }
}

backend::Buffer &Image::buffer_for(Device &user) {
    // The tile may return from its twin at a point where nothing may fail.
    if (!buffer && this != &storage.home())
        storage.home().buffer_for(user);
    backend::Buffer *result = buffer ? buffer : block->pin(user.driver());
    if (!result)
        raise(CTRL_ERROR_DEVICE, "{} cannot reach the tile's host memory", user.name);
    return *result;
}

} // namespace ctrl
