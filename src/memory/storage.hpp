// All that the runtime holds for one tile: an image in each memory that has used it.
#pragma once

#include "coherence/coherence.hpp"
#include "dependencies/tracker.hpp"
#include "errors/poison.hpp"
#include "memory/geometry.hpp"
#include "memory/host_block.hpp"

namespace ctrl {

class Device;
class Storage;

// A tile's bytes in one memory, laid out alike in all.
struct Image {
    Image(Storage &tile, Device *owner, std::unique_ptr<backend::Buffer> allocated);
    Image(const Image &) = delete;
    Image &operator=(const Image &) = delete;
    ~Image();

    // What the kernels of `user` are given: for the host's image, its pin. May throw.
    backend::Buffer &buffer_for(Device &user);

    Storage &storage;
    const MemoryId memory;
    Device *const device;                    // null for the host's
    std::unique_ptr<backend::Buffer> buffer; // likewise
    std::byte *const address;                // null on a device whose memory has no addresses
    Tracker tracker;
    Poison poison;
};

// The issue lock guards the coherence, the trackers and the list of images. The rest is constant,
// or says otherwise.
class Storage {
  public:
    // A tile that reads as zeros.
    Storage(const Geometry &layout, HostCache &cache, CtrlSite made_at);
    // A tile over the user's memory.
    Storage(const Geometry &layout, std::byte *address, CtrlSite made_at);
    Storage(const Storage &) = delete;
    Storage &operator=(const Storage &) = delete;
    ~Storage();

    [[nodiscard]] bool wrapped() const { return !cache_; }
    [[nodiscard]] HostBlock &block() const { return *block_; }
    [[nodiscard]] Image &host_image() { return host_image_; }

    // The image that a device's kernels use. It is made on first use, which may throw.
    Image &image_on(Device &device);

    template <class Visit>
    void for_each_image(Visit &&visit) {
        visit(host_image_);
        for (const auto &image : device_images_)
            visit(*image);
    }

    const Geometry geometry;
    const CtrlSite site;

  private:
    HostCache *const cache_;
    std::unique_ptr<HostBlock> block_;
    Image host_image_;
    std::vector<std::unique_ptr<Image>> device_images_;

  public:
    Coherence coherence;
};

} // namespace ctrl
