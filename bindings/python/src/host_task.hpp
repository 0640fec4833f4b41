// Python functions as host tasks.
#pragma once

#include "controller.hpp"

namespace binding {

void bind_host_task(nb::module_ &module, nb::class_<Controller> &controller);

} // namespace binding
