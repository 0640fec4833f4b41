// Kernels from C text.
#pragma once

#include <ctrl/dynamic.h>

#include <span>
#include <string>

namespace ctrl::dynamic {

const CtrlPrototype &define_from_text(const char *signature, const CtrlText *declarations,
                                      std::span<const CtrlKernelBody> bodies);

// The #include lines that an implementation from text has on the host; "" for any other.
std::string includes_of(const CtrlImplementation &implementation);

// The loop nest of any GENERIC or CPU implementation. One from text is compiled here.
decltype(CtrlImplementation::run) host_code(const CtrlImplementation &implementation);

} // namespace ctrl::dynamic
