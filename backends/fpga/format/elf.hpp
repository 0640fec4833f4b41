// The sections of an ELF file. The emulator's files break rules that libelf and its like enforce:
// their version is 0, and their sections have no type.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace ctrl::fpga {

using Sections = std::map<std::string, std::string_view, std::less<>>;

// Throws unless every section lies inside the file.
Sections read_sections(std::string_view bytes);

} // namespace ctrl::fpga
