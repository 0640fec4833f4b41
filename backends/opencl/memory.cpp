#include "opencl/memory.hpp"

namespace ctrl::opencl {
namespace {

constexpr std::size_t page = 4096;

// The buffer stays mapped and no command names it: drivers recognise its address in a transfer.
class Pinned final : public backend::Buffer {
  public:
    // Other threads may be writing the memory, so the mapping is one for which nothing is copied
    // in.
    Pinned(cl::CommandQueue queue, cl::Buffer memory, std::size_t alignment)
        : queue_(std::move(queue)), memory_(std::move(memory)), alignment_(alignment) {
        cl_int code = CL_SUCCESS;
        mapping_ = queue_.enqueueMapBuffer(memory_, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                           query<CL_MEM_SIZE>(memory_), nullptr, nullptr, &code);
        check(code, "pin host memory");
    }

    // The memory may be freed as soon as this returns.
    ~Pinned() override {
        queue_.enqueueUnmapMemObject(memory_, mapping_);
        queue_.finish();
    }

    [[nodiscard]] std::byte *address() const override {
        return static_cast<std::byte *>(mapping_) +
               -reinterpret_cast<std::uintptr_t>(mapping_) % alignment_;
    }

  private:
    cl::CommandQueue queue_; // no lane's, so any thread may wait on it
    cl::Buffer memory_;
    std::size_t alignment_;
    void *mapping_ = nullptr;
};

} // namespace

std::unique_ptr<backend::Buffer> allocate_pinned(const Context &context, std::size_t bytes) {
    return std::make_unique<Pinned>(
        context.make_queue(),
        context.make_buffer(bytes + page, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR), page);
}

std::unique_ptr<backend::Buffer> pin_in_place(const Context &context, const cl::CommandQueue &queue,
                                              std::byte *host, std::size_t bytes) {
    try {
        return std::make_unique<Pinned>(
            queue, context.make_buffer(bytes, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, host), 1);
    } catch (const backend::Error &) {
        return {};
    }
}

} // namespace ctrl::opencl
