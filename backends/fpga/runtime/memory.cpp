#include "fpga/runtime/memory.hpp"

#include "fpga/format/error.hpp"
#include "fpga/runtime/trace.hpp"

namespace ctrl::fpga {
namespace {

// From XRT's cl_ext_xilinx.h: the buffer takes the bank that this argument is wired to.
constexpr cl_mem_flags xilinx_extended_pointer = 1U << 31U;
struct XilinxPointer {
    unsigned argument;
    void *host;
    cl_kernel kernel;
};

void migrate(const cl::Buffer &buffer, cl_mem_migration_flags flags,
             const cl::CommandQueue &queue) {
    opencl::check(queue.enqueueMigrateMemObjects({buffer}, flags), "move a buffer");
    opencl::check(queue.finish(), "move a buffer");
}

} // namespace

AlignedBytes allocate_aligned(std::size_t bytes) {
    constexpr std::size_t page = 4096;
    AlignedBytes block(
        static_cast<std::byte *>(std::aligned_alloc(page, (bytes / page + 1) * page)), std::free);
    if (!block)
        raise(CTRL_ERROR_NO_MEMORY, "the host has no memory for {} bytes of a transfer", bytes);
    return block;
}

std::unique_ptr<Buffer> Memory::allocate(std::size_t bytes) {
    return std::make_unique<Buffer>(*this, bytes);
}

std::unique_ptr<Buffer> Memory::lend(std::byte *host, std::size_t bytes) {
    return std::make_unique<Buffer>(*this, host, bytes);
}

void Memory::evict_all(const cl::CommandQueue &queue) {
    const std::lock_guard lock(mutex_);
    for (; !placed_.empty(); placed_.erase(placed_.begin()))
        (*placed_.begin())->bring_home(queue);
}

Buffer::Buffer(Memory &memory, std::size_t bytes) : owner_(memory), bytes_(bytes) {
    if (memory.vendor_ == Vendor::amd)
        home_ = allocate_aligned(bytes + sink_bytes);
    else
        memory_ = memory.context_.make_buffer(bytes + sink_bytes);
}

// A clamped read needs an element to land on, even if there is none.
Buffer::Buffer(Memory &memory, std::byte *host, std::size_t bytes)
    : opencl::Buffer(bytes == 0 ? memory.context_.make_buffer(sink_bytes)
                                : memory.context_.make_buffer(
                                      bytes, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, host),
                     host),
      owner_(memory), bytes_(bytes) {}

Buffer::~Buffer() {
    const std::lock_guard lock(owner_.mutex_);
    owner_.placed_.erase(this);
    memory_ = cl::Buffer();
}

void Buffer::move_to_intel_bank(int bank, const cl::CommandQueue &queue) {
    // Intel counts its banks from 1, in bits 16 to 18 of the flags.
    const cl_mem_flags flag = static_cast<cl_mem_flags>(bank + 1) << 16U;
    cl::Buffer moved = owner_.context_.make_buffer(bytes_ + sink_bytes, CL_MEM_READ_WRITE | flag);
    opencl::check(queue.enqueueCopyBuffer(memory_, moved, 0, 0, bytes_), "move a buffer");
    opencl::check(queue.finish(), "move a buffer");
    memory_ = std::move(moved);
    bank_ = bank;
    trace("places {} bytes in bank {}", bytes_, bank);
}

void Buffer::place(int bank, const cl::Kernel &kernel, unsigned argument,
                   const cl::CommandQueue &queue) {
    XilinxPointer pointer{argument, home_.get(), kernel()};
    cl::Buffer placed = owner_.context_.make_buffer(
        bytes_ + sink_bytes, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR | xilinx_extended_pointer,
        &pointer);
    migrate(placed, 0, queue);
    const std::lock_guard lock(owner_.mutex_);
    owner_.placed_.insert(this);
    memory_ = std::move(placed);
    bank_ = bank;
    trace("places {} bytes in bank {}", bytes_, bank);
}

void Buffer::evict(const cl::CommandQueue &queue) {
    const std::lock_guard lock(owner_.mutex_);
    bring_home(queue);
    owner_.placed_.erase(this);
}

void Buffer::bring_home(const cl::CommandQueue &queue) {
    migrate(memory_, CL_MIGRATE_MEM_OBJECT_HOST, queue);
    memory_ = cl::Buffer();
    bank_ = -1;
}

} // namespace ctrl::fpga
