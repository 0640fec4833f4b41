// ctrl.Kernel: its definition from text or files, and its launch.
#pragma once

#include "controller.hpp"

namespace binding {

struct Kernel {
    const CtrlPrototype *prototype; // it lasts as long as the process
};

void bind_kernel(nb::module_ &module, nb::class_<Controller> &controller);

} // namespace binding
