// The memory of a mock device.
#pragma once

#include <ctrl/backend.hpp>

#include <algorithm>
#include <atomic>

namespace mock {

namespace backend = ctrl::backend;

class Memory;

// Bytes of a device, or of the host if it has no owner.
class Buffer : public backend::Buffer {
  public:
    Buffer(std::span<std::byte> bytes, const Memory *owner, bool addressable)
        : bytes_(bytes), owner_(owner), addressable_(addressable) {}

    [[nodiscard]] std::byte *address() const override {
        return addressable_ ? bytes_.data() : nullptr;
    }
    [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
    [[nodiscard]] const Memory *owner() const { return owner_; }

  private:
    std::span<std::byte> bytes_;
    const Memory *owner_;
    bool addressable_;
};

// Any thread may allocate and free. The count is relaxed, so that it orders nothing for
// ThreadSanitizer.
class Memory {
  public:
    Memory(std::size_t capacity, bool addressable)
        : capacity_(capacity), addressable_(addressable) {}

    std::unique_ptr<Buffer> allocate(std::size_t bytes) {
        std::size_t used = used_.load(std::memory_order_relaxed);
        do {
            if (bytes > capacity_ - used)
                throw backend::Error(CTRL_ERROR_NO_MEMORY, "the mock's memory is full");
        } while (!used_.compare_exchange_weak(used, used + bytes, std::memory_order_relaxed));
        return std::make_unique<Allocation>(*this, bytes);
    }

  private:
    class Allocation : public Buffer {
      public:
        Allocation(Memory &memory, std::size_t size)
            : Buffer({static_cast<std::byte *>(::operator new(size, alignment)), size}, &memory,
                     memory.addressable_),
              memory_(memory) {
            spoil();
        }
        ~Allocation() override {
            spoil();
            ::operator delete(bytes().data(), alignment);
            memory_.used_.fetch_sub(bytes().size(), std::memory_order_relaxed);
        }

      private:
        static constexpr std::align_val_t alignment{256};

        // Only the ends of a huge buffer, so that its pages stay untouched.
        void spoil() {
            const std::size_t count = std::min<std::size_t>(bytes().size(), 8 << 20);
            std::memset(bytes().first(count).data(), 0xA5, count);
            std::memset(bytes().last(count).data(), 0xA5, count);
        }

        Memory &memory_;
    };

    const std::size_t capacity_;
    const bool addressable_;
    std::atomic<std::size_t> used_ = 0;
};

} // namespace mock
