#include "memory/storage.hpp"

#include "devices/device.hpp"

namespace ctrl {
namespace {

std::unique_ptr<HostBlock> host_block(HostCache &cache, std::size_t bytes) {
    if (auto kept = cache.take(bytes))
        return kept;
    try {
        return std::make_unique<HostBlock>(bytes);
    } catch (const Error &) {
        if (!cache.shrink_to(0))
            throw;
    }
    return std::make_unique<HostBlock>(bytes);
}

} // namespace

Image::Image(Storage &tile, Device *owner, std::unique_ptr<backend::Buffer> allocated)
    : storage(tile), memory(owner ? owner->memory : host_memory), device(owner),
      buffer(std::move(allocated)), address(buffer ? buffer->address() : tile.block().address()),
      tracker(tile.geometry.extents()), poison(tile.geometry.extents()) {}

Image::~Image() {
    if (buffer)
        device->recycle(std::move(buffer), storage.geometry.bytes());
}

backend::Buffer &Image::buffer_for(Device &user) {
    backend::Buffer *result = buffer ? buffer.get() : storage.block().pin(user.driver());
    if (!result)
        raise(CTRL_ERROR_DEVICE, "{} cannot reach the tile's host memory", user.name);
    return *result;
}

// A block that was kept holds another tile's data, so the host is not yet a holder of the zeros.
Storage::Storage(const Geometry &layout, HostCache &cache, CtrlSite made_at)
    : geometry(layout), site(made_at), cache_(&cache),
      block_(host_block(cache, size_class(geometry.bytes()))), host_image_(*this, nullptr, nullptr),
      coherence(geometry.extents(), block_->worth_keeping() ? 0 : only(host_memory), true) {}

Storage::Storage(const Geometry &layout, std::byte *address, CtrlSite made_at)
    : geometry(layout), site(made_at), cache_(nullptr),
      block_(std::make_unique<HostBlock>(address, geometry.bytes())),
      host_image_(*this, nullptr, nullptr),
      coherence(geometry.extents(), only(host_memory), false) {}

Storage::~Storage() {
    if (block_->worth_keeping()) {
        const std::size_t bytes = block_->bytes();
        cache_->keep(std::move(block_), bytes);
    }
}

Image &Storage::image_on(Device &device) {
    if (device.memory == host_memory)
        return host_image_;
    for (const auto &image : device_images_)
        if (image->device == &device)
            return *image;
    return *device_images_.emplace_back(
        std::make_unique<Image>(*this, &device, device.allocate(geometry.bytes())));
}

} // namespace ctrl
