#include "fpga/format/elf.hpp"

#include "fpga/format/bytes.hpp"

#include <elf.h>

namespace ctrl::fpga {
namespace {

template <class Header, class Section>
Sections read_table(std::string_view bytes) {
    const auto header = read_at<Header>(bytes, 0, "the ELF header");
    if (header.e_shentsize != sizeof(Section))
        refuse("it is damaged: its section headers have {} bytes", header.e_shentsize);
    const std::string_view table =
        slice(bytes, header.e_shoff, header.e_shnum * sizeof(Section), "the table of sections");
    const auto section = [&](std::size_t index) {
        return read_at<Section>(table, index * sizeof(Section), "a section's header");
    };
    const auto content = [&](const Section &entry) {
        return entry.sh_type == SHT_NOBITS
                   ? std::string_view{}
                   : slice(bytes, entry.sh_offset, entry.sh_size, "a section");
    };

    const std::string_view names = content(section(header.e_shstrndx));
    Sections sections;
    for (std::size_t i = 0; i < header.e_shnum; i++) {
        const Section entry = section(i);
        if (entry.sh_name >= names.size())
            refuse("it is damaged: section {} has no name", i);
        sections.emplace(printable(names.substr(entry.sh_name)), content(entry));
    }
    return sections;
}

} // namespace

Sections read_sections(std::string_view bytes) {
    const std::string_view identity = slice(bytes, 0, EI_NIDENT, "the ELF header");
    if (identity[EI_DATA] == ELFDATA2LSB && identity[EI_CLASS] == ELFCLASS32)
        return read_table<Elf32_Ehdr, Elf32_Shdr>(bytes);
    if (identity[EI_DATA] == ELFDATA2LSB && identity[EI_CLASS] == ELFCLASS64)
        return read_table<Elf64_Ehdr, Elf64_Shdr>(bytes);
    refuse("it is damaged: it is neither a little-endian ELF32 nor an ELF64");
}

} // namespace ctrl::fpga
