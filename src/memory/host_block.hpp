// The host memory of one tile, and the devices that have pinned it.
#pragma once

#include "memory/buffer_cache.hpp"

#include <ctrl/backend.hpp>

#include <atomic>
#include <functional>
#include <vector>

namespace ctrl {

class HostBlock {
  public:
    // New memory that reads as zeros. A large block costs nothing until it is touched.
    explicit HostBlock(std::size_t bytes);
    // The user's memory.
    HostBlock(std::byte *address, std::size_t bytes) : address_(address), bytes_(bytes) {}

    // For all large blocks from now on, once an accelerator is open.
    static void begin_on_pages();

    [[nodiscard]] std::byte *address() const { return address_; }
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

    // These may be called on any thread.

    // The device's handle on the block; null if it cannot pin it.
    backend::Buffer *pin(backend::Device &device);

    // Whether a transfer can use the block directly. Pinning is slower than one copy and commits
    // every page, so the block is pinned only once as many bytes have moved as it holds.
    bool pin_for_transfer(backend::Device &device, std::size_t bytes, std::size_t tile_bytes);

    // A task has used it, and so has paid for its pages.
    void note_use();

    // For another tile, since its pages or its pin would be dear to get again. It then holds old
    // data.
    [[nodiscard]] bool worth_keeping() const { return worth_keeping_; }

  private:
    std::unique_ptr<std::byte, std::function<void(std::byte *)>> owned_;
    std::byte *address_ = nullptr;
    std::size_t bytes_;
    bool mapped_ = false;

    std::atomic<std::size_t> moved_{0};
    std::atomic<bool> worth_keeping_{false};
    std::mutex mutex_; // guards the pins
    std::vector<std::pair<backend::Device *, std::unique_ptr<backend::Buffer>>> pins_;
};

using HostCache = BufferCache<HostBlock>;

} // namespace ctrl
