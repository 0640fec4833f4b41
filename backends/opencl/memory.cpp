#include "opencl/memory.hpp"

namespace ctrl::opencl {
namespace {

constexpr std::size_t page = 4096;

// The buffer stays mapped and no command names it: drivers recognise its address in a transfer.
class Pinned final : public backend::Buffer {
  public:
    Pinned(const Context &context, std::size_t bytes)
        : queue_(context.make_queue()),
          memory_(context.make_buffer(bytes + page, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR)) {
        cl_int code = CL_SUCCESS;
        mapping_ = queue_.enqueueMapBuffer(memory_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                           bytes + page, nullptr, nullptr, &code);
        check(code, "pin host memory");
    }

    ~Pinned() override {
        queue_.enqueueUnmapMemObject(memory_, mapping_);
        queue_.finish();
    }

    [[nodiscard]] std::byte *address() const override {
        return static_cast<std::byte *>(mapping_) +
               -reinterpret_cast<std::uintptr_t>(mapping_) % page;
    }

  private:
    cl::CommandQueue queue_;
    cl::Buffer memory_;
    void *mapping_ = nullptr;
};

} // namespace

std::unique_ptr<backend::Buffer> allocate_pinned(const Context &context, std::size_t bytes) {
    return std::make_unique<Pinned>(context, bytes);
}

} // namespace ctrl::opencl
