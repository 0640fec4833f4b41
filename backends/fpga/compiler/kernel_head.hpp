// What stands between the brackets of an FPGA kernel's CTRL_KERNEL.
#pragma once

#include "fpga/compiler/entry.hpp"
#include "fpga/compiler/file_scope.hpp"

namespace ctrl::fpga {

struct KernelHead {
    KernelRecord record;
    std::vector<Entry::Local> locals;
};

KernelHead parse_head(const common::Tokens &tokens, const FileScope &scope);

} // namespace ctrl::fpga
