// MatPow's host work, in two passes over memory.
#pragma once

#include <baselines/common/host_copy.hpp>

namespace bench {

// Uses the threads and the kind of stores of `how`. Returns the norm that it divided by.
double normalise(const HostCopy &how, const float *c, float *m, size_t count);

} // namespace bench
