// A kernel on one device: its compiled variants, and how a launch becomes calls to the driver.
#pragma once

#include "cuda/kernel_source.hpp"
#include "cuda/launcher.hpp"
#include "cuda/memory.hpp"
#include "cuda/module.hpp"

namespace ctrl::cuda {

// Once it is made, only the thread of the device's lanes changes it.
class Kernel final : public backend::Kernel {
  public:
    // Compiles the likeliest variant, so that an error in the body is thrown here.
    Kernel(const Context &context, const CtrlPrototype &prototype,
           const CtrlImplementation &implementation);

    void launch(const backend::Launch &launch, Launcher &launcher, Scratch &scratch);

    [[nodiscard]] std::optional<CtrlIndex> block_step(const Ctrl_Thread &space) const override {
        return source_.block_step(space);
    }
    [[nodiscard]] bool prints() const { return source_.prints(); }

  private:
    struct Compiled {
        Module module;
        CUfunction main = nullptr, ragged = nullptr, results = nullptr;
    };

    const Compiled &compiled(const Variant &variant);

    const Context &context_;
    const KernelSource source_;
    std::array<std::unique_ptr<Compiled>, Variant::count> variants_;
};

} // namespace ctrl::cuda
