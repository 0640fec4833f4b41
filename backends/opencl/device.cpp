#include "opencl/device.hpp"

#include "opencl/kernel.hpp"
#include "opencl/native_kernel.hpp"

namespace ctrl::opencl {
namespace {

class Lane final : public QueueLane {
  public:
    Lane(const backend::Host &host, const Context &context, Memory memory, Priority priority)
        : QueueLane(context, Copies::rectangular, priority), host_(host), scratch_(context, *this),
          mirrored_(memory == Memory::host_mirrored) {}

    void launch(backend::Kernel &prepared, const backend::Launch &launch) override {
        if (typeid(prepared) == typeid(NativeKernel))
            run(static_cast<NativeKernel &>(prepared), launch);
        else
            run(static_cast<Kernel &>(prepared), launch, scratch_);
    }

  private:
    template <class Prepared, class... More>
    void run(Prepared &kernel, const backend::Launch &launch, More &...more) {
        if (mirrored_)
            reconcile(*this, {host_, kernel.prototype()}, launch, Towards::device);
        kernel.launch(launch, *this, more...);
        if (mirrored_)
            reconcile(*this, {host_, kernel.prototype()}, launch, Towards::host);
    }

    const backend::Host &host_;
    Scratch scratch_;
    bool mirrored_;
};

} // namespace

Device::Device(const backend::Host &host, Context context, Memory memory)
    : host_(host), context_(std::move(context)), memory_(memory),
      allocations_(context_.make_queue()) {}

// A driver finds the memory at a buffer's first use. That must not be left to lanes that share the
// buffer, nor until it is too late for the core to make room.
std::unique_ptr<backend::Buffer> Device::allocate(std::size_t bytes) {
    cl::Buffer memory = context_.make_buffer(bytes);
    cl::Event touched;
    check(allocations_.enqueueFillBuffer(memory, cl_uchar{}, 0, 1, nullptr, &touched),
          "allocate memory");
    wait_for(touched, "allocate memory");
    return std::make_unique<Buffer>(std::move(memory));
}

// OpenCL has no buffer of 0 bytes.
std::unique_ptr<backend::Buffer> Device::pin(std::byte *host, std::size_t bytes) {
    if (memory_ == Memory::own)
        return pin_in_place(context_, allocations_, host, bytes);
    return std::make_unique<Buffer>(
        bytes == 0 ? cl::Buffer()
                   : context_.make_buffer(bytes, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, host),
        host);
}

std::unique_ptr<backend::Buffer> Device::allocate_staging(std::size_t bytes) {
    return allocate_pinned(context_, bytes);
}

// Only a CPU's kernels run in this process's memory. On a GPU, OpenCL C 1.2 has no way to see a
// write of the host's while a kernel runs.
std::unique_ptr<backend::Buffer> Device::allocate_coherent(std::size_t bytes) {
    class Plain final : public backend::Buffer {
      public:
        explicit Plain(std::size_t bytes) : lines_(bytes / sizeof(Line) + 1) {}
        [[nodiscard]] std::byte *address() const override { return lines_.front().bytes; }

      private:
        struct alignas(128) Line {
            mutable std::byte bytes[128];
        };
        std::vector<Line> lines_;
    };
    return memory_ == Memory::host_in_place ? std::make_unique<Plain>(bytes) : nullptr;
}

std::unique_ptr<backend::Kernel> Device::prepare(const CtrlPrototype &prototype,
                                                 const CtrlImplementation &implementation) {
    if (implementation.kind == CTRL_KIND_NATIVE_SOURCE)
        return std::make_unique<NativeKernel>(context_, prototype, implementation);
    return std::make_unique<Kernel>(context_, prototype, implementation);
}

std::unique_ptr<backend::Lane> Device::open_lane() {
    return std::make_unique<Lane>(host_, context_, memory_, Priority::normal);
}

// A mirrored buffer may be used by only one queue at a time.
std::unique_ptr<backend::Lane> Device::open_urgent_lane() {
    if (memory_ == Memory::host_mirrored)
        return {};
    return std::make_unique<Lane>(host_, context_, memory_, Priority::urgent);
}

} // namespace ctrl::opencl
