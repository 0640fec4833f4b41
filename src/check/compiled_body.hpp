// A kernel's text, compiled for the host with a check in each hit().
#pragma once

#include "common/device_source.hpp"

#include "check/compiled/interface.h"

namespace ctrl::checker {

class CompiledBody {
  public:
    // Throws CTRL_ERROR_COMPILE if it needs a type that only the user's program knows.
    CompiledBody(const CtrlPrototype &prototype, const CtrlImplementation &implementation);

    [[nodiscard]] bool uses_accessors() const { return uses_accessors_; }
    [[nodiscard]] bool has_barriers() const { return source_.names.contains("ctrl_barrier"); }

    // It stays loaded, and answers to the current Actor. Throws CTRL_ERROR_COMPILE.
    [[nodiscard]] const CtrlCheckedBody &load() const;

  private:
    const CtrlImplementation &implementation_;
    common::DeviceSource source_;
    bool uses_accessors_ = false;
};

} // namespace ctrl::checker
