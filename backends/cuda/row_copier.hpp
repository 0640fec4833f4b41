// Copies and zeroes boxes of bytes, each in the way that suits its shape.
#pragma once

#include "cuda/device/small_copies.h"
#include "cuda/module.hpp"

#include <optional>

namespace ctrl::cuda {

// The small copies that one lane has held back, so that a single kernel can make them all.
struct HeldCopies {
    CtrlSmallCopies list{};
    unsigned count = 0;
};

// A device's lanes share one, and only their thread touches it.
class RowCopier {
  public:
    enum class Route { upload, download, between_devices };

    explicit RowCopier(const Context &context);

    // It may hold a small copy back, until `send`.
    void copy(Route route, std::byte *to, const std::byte *from, const backend::Rect &rect,
              CUstream stream, HeldCopies &held);
    void send(HeldCopies &held, CUstream stream);
    void zero(std::byte *to, const backend::Rect &rect, CUstream stream);

  private:
    // A Rect whose offsets are addresses. A source address of 0 stands for zeros.
    using Rows = backend::Rect;

    bool hold(Route route, Rows rows, CUstream stream, HeldCopies &held);
    void load();
    void copy_with_host(Route route, Rows rows, CUstream stream);
    void run_kernel(Rows rows, CUstream stream);

    const Context &context_;
    std::size_t max_pitch_;
    std::optional<Module> module_; // loaded on first need
    CUfunction rows_kernel_ = nullptr, small_kernel_ = nullptr;
};

} // namespace ctrl::cuda
