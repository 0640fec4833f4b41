// Copies and zeroes boxes of bytes, each in the way that suits its shape.
#pragma once

#include "cuda/module.hpp"

#include <optional>

namespace ctrl::cuda {

// A device's lanes share one, and only their thread touches it.
class RowCopier {
  public:
    enum class Route { upload, download, between_devices };

    explicit RowCopier(const Context &context);

    void copy(Route route, std::byte *to, const std::byte *from, const backend::Rect &rect,
              CUstream stream);
    void zero(std::byte *to, const backend::Rect &rect, CUstream stream);

  private:
    // A Rect whose offsets are addresses. A source address of 0 stands for zeros.
    using Rows = backend::Rect;

    void copy_with_host(Route route, Rows rows, CUstream stream);
    void run_kernel(Rows rows, CUstream stream);

    const Context &context_;
    std::size_t max_pitch_;
    std::optional<Module> module_; // loaded on first need
    CUfunction kernel_ = nullptr;
};

} // namespace ctrl::cuda
