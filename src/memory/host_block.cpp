#include "memory/host_block.hpp"

#include "errors/error.hpp"

#include <sys/mman.h>

#include <cstdlib>

namespace ctrl {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t smallest_mapping = std::size_t{128} << 10;

// A larger block may be used sparsely, and zeroing it for its next tile would commit all of it.
constexpr std::size_t largest_reused = std::size_t{128} << 20;

// Enough for any element type, for vector loads, and for OpenCL's use of host memory in place.
constexpr std::size_t heap_alignment = 128;

[[noreturn]] void out_of_memory(std::size_t bytes) {
    raise(CTRL_ERROR_NO_MEMORY,
          "the host is out of memory: it cannot give {}; free tiles or use "
          "smaller ones",
          byte_size(bytes));
}

std::atomic<bool> on_pages{false};

// Tiles that all began on a huge page would compete for the same cache sets. If they all
// began on a page, loads from one would wait for stores to another; but that is what DMA engines
// ask.
std::size_t stagger() {
    static std::atomic<std::size_t> count{0};
    const std::size_t turn = count++;
    return turn * 5 % 32 * page + (on_pages ? 0 : turn * 9 % 32 * heap_alignment);
}

} // namespace

void HostBlock::begin_on_pages() {
    on_pages = true;
}

HostBlock::HostBlock(std::size_t bytes) : bytes_(bytes), mapped_(bytes >= smallest_mapping) {
    if (!mapped_) {
        owned_ = {static_cast<std::byte *>(std::aligned_alloc(heap_alignment, bytes)), std::free};
        address_ = owned_.get();
        if (!address_)
            out_of_memory(bytes);
        std::memset(address_, 0, bytes);
        return;
    }

    const bool huge = bytes >= huge_page;
    const std::size_t length = bytes + (huge ? 2 * huge_page : page);
    void *start = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        out_of_memory(bytes);
    owned_ = {static_cast<std::byte *>(start), [length](std::byte *map) { munmap(map, length); }};
    address_ = owned_.get();
    if (huge) {
        madvise(start, length, MADV_HUGEPAGE);
        address_ += -reinterpret_cast<std::uintptr_t>(start) % huge_page + stagger();
    } else {
        address_ += stagger() % page;
    }
}

// A device that works in the host's memory may keep a copy with its pin, and must get that back.
void HostBlock::note_use() {
    const std::lock_guard lock(mutex_);
    if (mapped_ && bytes_ <= largest_reused && pins_.empty())
        worth_keeping_ = true;
}

backend::Buffer *HostBlock::pin(backend::Device &device) {
    const std::lock_guard lock(mutex_);
    for (const auto &[owner, buffer] : pins_)
        if (owner == &device)
            return buffer.get();
    return pins_.emplace_back(&device, device.pin(address_, bytes_)).second.get();
}

bool HostBlock::pin_for_transfer(backend::Device &device, std::size_t bytes,
                                 std::size_t tile_bytes) {
    // Other memory shares its pages with data that is not ours.
    if (!mapped_ || (moved_ += bytes) < tile_bytes || !pin(device))
        return false;
    worth_keeping_ = true;
    return true;
}

} // namespace ctrl
