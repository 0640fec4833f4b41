// Device code, taken from the disk cache or compiled, and loaded.
#pragma once

#include "cuda/driver.hpp"

namespace ctrl::cuda {

// Any thread may make one.
class Module {
  public:
    Module(const Context &context, const std::string &source);

    [[nodiscard]] CUfunction function(const std::string &name) const;

  private:
    CUcontext context_;
    Owned<CUmodule, cuModuleUnload> module_;
};

} // namespace ctrl::cuda
