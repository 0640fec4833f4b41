// The XML in which both vendors describe their kernels.
#pragma once

#include "fpga/format/bytes.hpp"

#include <pugixml.hpp>

namespace ctrl::fpga {

inline pugi::xml_document parse_xml(std::string_view text, std::string_view what) {
    text = checked_metadata(text.substr(0, text.find('\0')), what);
    pugi::xml_document document;
    if (const auto result = document.load_buffer(text.data(), text.size()); !result)
        refuse("it is damaged: {}: {}", what, result.description());
    return document;
}

inline std::string text_of(const pugi::xml_node &node, const char *attribute) {
    return printable(node.attribute(attribute).value());
}

} // namespace ctrl::fpga
