// One CUDA GPU.
#pragma once

#include "cuda/row_copier.hpp"

namespace ctrl::cuda {

class Device final : public backend::Device {
  public:
    explicit Device(int index) : context_(index), copier_(context_) {}

    std::unique_ptr<backend::Buffer> allocate(std::size_t bytes) override;
    std::unique_ptr<backend::Buffer> pin(std::byte *host, std::size_t bytes) override;
    std::unique_ptr<backend::Buffer> allocate_staging(std::size_t bytes) override;
    std::unique_ptr<backend::Buffer> allocate_coherent(std::size_t bytes) override {
        return allocate_staging(bytes);
    }
    std::unique_ptr<backend::Kernel> prepare(const CtrlPrototype &prototype,
                                             const CtrlImplementation &implementation) override;
    std::unique_ptr<backend::Lane> open_lane() override { return open(0); }
    std::unique_ptr<backend::Lane> open_urgent_lane() override;
    bool reaches(backend::Device &peer) override;

  private:
    std::unique_ptr<backend::Lane> open(int priority);

    Context context_;
    RowCopier copier_;
};

} // namespace ctrl::cuda
