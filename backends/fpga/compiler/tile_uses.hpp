// Which extents and strides of a tile a kernel reads. Intel allows 256 bytes of arguments, so only
// those are passed.
#pragma once

#include "common/tokens.hpp"
#include "fpga/format/manifest.hpp"

#include <set>

namespace ctrl::fpga {

// If the body hands the tile on, whatever it or `helpers` read of any tile counts.
std::set<Field> fields_used(std::string_view tile, const common::Tokens &body,
                            const common::Tokens &helpers);

} // namespace ctrl::fpga
