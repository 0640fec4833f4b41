#include "cpu/cpu_backend.hpp"

#include "cpu/cpu_kernel.hpp"
#include "host/host_copy.hpp"
#include "memory/host_block.hpp"

namespace ctrl {
namespace {

using backend::Buffer;
using backend::Rect;

class CpuBuffer final : public Buffer {
  public:
    explicit CpuBuffer(std::size_t bytes) : block_(size_class(bytes)) {}
    [[nodiscard]] std::byte *address() const override { return block_.address(); }

  private:
    HostBlock block_;
};

// It has no state, so any number of threads may call it at once.
class CpuLane final : public backend::Lane {
  public:
    explicit CpuLane(WorkerPool &workers) : workers_(workers) {}

    void upload(Buffer &to, const std::byte *from, const Rect &rect) override {
        copy_rect(workers_, to.address(), from, rect);
    }
    void download(std::byte *to, Buffer &from, const Rect &rect) override {
        copy_rect(workers_, to, from.address(), rect);
    }
    void copy(Buffer &to, Buffer &from, const Rect &rect) override {
        copy_rect(workers_, to.address(), from.address(), rect);
    }
    void zero(Buffer &to, const Rect &rect) override { zero_rect(workers_, to.address(), rect); }
    void launch(backend::Kernel &kernel, const backend::Launch &launch) override {
        static_cast<CpuKernel &>(kernel).run(launch);
    }
    void fence() override {}
    bool poll() override { return true; }

  private:
    WorkerPool &workers_;
};

class CpuDevice final : public backend::Device {
  public:
    explicit CpuDevice(WorkerPool &workers) : workers_(workers) {}

    std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
        return std::make_unique<CpuBuffer>(bytes);
    }
    std::unique_ptr<backend::Kernel> prepare(const CtrlPrototype &prototype,
                                             const CtrlImplementation &implementation) override {
        return std::make_unique<CpuKernel>(prototype, implementation, workers_);
    }
    std::unique_ptr<backend::Lane> open_lane() override {
        return std::make_unique<CpuLane>(workers_);
    }

  private:
    WorkerPool &workers_;
};

class CpuBackend final : public backend::Backend {
  public:
    CpuBackend(const Topology &topology, WorkerPool &workers)
        : topology_(topology), workers_(workers) {}

    std::vector<backend::DeviceInfo> enumerate() override {
        return {{.model = topology_.model(),
                 .memory = topology_.memory(),
                 .units = workers_.size(),
                 .shares_host_memory = true,
                 .kinds = {CTRL_KIND_CPULIB, CTRL_KIND_CPU, CTRL_KIND_GENERIC}}};
    }
    std::unique_ptr<backend::Device> open(int) override {
        return std::make_unique<CpuDevice>(workers_);
    }

  private:
    const Topology &topology_;
    WorkerPool &workers_;
};

} // namespace

std::unique_ptr<backend::Backend> make_cpu_backend(const Topology &topology, WorkerPool &workers) {
    return std::make_unique<CpuBackend>(topology, workers);
}

} // namespace ctrl
