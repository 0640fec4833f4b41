// ctrl.load, and the callable that it gives.
#pragma once

#include "interpreter.hpp"

namespace binding {

void bind_function(nb::module_ &module);

} // namespace binding
