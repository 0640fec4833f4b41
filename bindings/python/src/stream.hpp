// The calls under ctrl.streams, which keeps the definitions and repeats the timed waits.
#pragma once

#include "interpreter.hpp"

namespace binding {

void bind_stream(nb::module_ &module);

} // namespace binding
