// Kernels written through the real macros, as descriptors.
#pragma once

#include <ctrl/descriptor.h>

#include <string_view>
#include <vector>

namespace ctrl::test {

using Corpus = std::vector<const CtrlPrototype *>;

// Each name begins with c_ or cxx_, for the language. Those with "bad" in them cannot be compiled.
Corpus corpus();
const CtrlPrototype &corpus_kernel(std::string_view name);

} // namespace ctrl::test
