// A board's buffers. Each lies in one bank, which the first kernel to use it may choose.
#pragma once

#include "fpga/format/naming.hpp"
#include "opencl/memory.hpp"

#include <cstdlib>
#include <mutex>
#include <set>

namespace ctrl::fpga {

// Host memory at the alignment that both vendors' DMA engines need.
using AlignedBytes = std::unique_ptr<std::byte, decltype(&std::free)>;
AlignedBytes allocate_aligned(std::size_t bytes);

class Buffer;

// Any thread may allocate and destroy buffers. All else is for the device's thread.
class Memory {
  public:
    Memory(const opencl::Context &context, Vendor vendor) : context_(context), vendor_(vendor) {}

    std::unique_ptr<Buffer> allocate(std::size_t bytes);
    // For a device that works on the host's memory where it lies.
    std::unique_ptr<Buffer> lend(std::byte *host, std::size_t bytes);

    // Brings every buffer home, before AMD's board is reprogrammed. No command may be in flight.
    void evict_all(const cl::CommandQueue &queue);

  private:
    friend Buffer;

    const opencl::Context &context_;
    Vendor vendor_;
    std::mutex mutex_;
    std::set<Buffer *> placed_; // AMD's that are on the board, under `mutex_`
};

// On Intel's boards it is made at once, in no particular bank. AMD's need a loaded binary and a
// bank for that, so there it begins in the host memory that later backs its transfers.
class Buffer final : public opencl::Buffer {
  public:
    // Past the data, for the writes of threads outside the space.
    static constexpr std::size_t sink_bytes = 4096;

    Buffer(Memory &memory, std::size_t bytes);
    // Over the host's memory, so with no sink and in no bank.
    Buffer(Memory &memory, std::byte *host, std::size_t bytes);
    ~Buffer() override;

    static Buffer &of(backend::Buffer &buffer) { return static_cast<Buffer &>(buffer); }

    [[nodiscard]] std::size_t bytes() const { return bytes_; }
    [[nodiscard]] bool is_lent() const { return address() != nullptr; }
    [[nodiscard]] int bank() const { return bank_; }

    // Its data, while the board does not have it; else null.
    [[nodiscard]] std::byte *at_home() const { return memory_() ? nullptr : home_.get(); }

    // These three wait for their copies, and no command may be using the buffer.
    void move_to_intel_bank(int bank, const cl::CommandQueue &queue);
    void place(int bank, const cl::Kernel &kernel, unsigned argument,
               const cl::CommandQueue &queue);
    void evict(const cl::CommandQueue &queue);

  private:
    friend Memory;

    void bring_home(const cl::CommandQueue &queue);

    Memory &owner_;
    std::size_t bytes_;
    int bank_ = -1;
    AlignedBytes home_{nullptr, std::free};
};

} // namespace ctrl::fpga
