#include "fpga/format/naming.hpp"

#include "fpga/format/error.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <charconv>

namespace ctrl::fpga {
namespace {

bool take_suffix(std::string_view &text, std::string_view suffix) {
    const bool found = text.ends_with(suffix);
    if (found)
        text.remove_suffix(suffix.size());
    return found;
}

// Takes `mark` and a positive number off the end.
template <class Number>
bool take_number(std::string_view &text, std::string_view mark, Number &number) {
    std::string_view rest = text.substr(0, text.find_last_not_of("0123456789") + 1);
    Number found = 0;
    std::from_chars(rest.end(), text.end(), found);
    if (found < 1 || !take_suffix(rest, mark))
        return false;
    text = rest;
    number = found;
    return true;
}

void take_simd(std::string_view &text, Pipeline &pipeline) {
    std::string_view rest = text;
    Pipeline found = pipeline;
    if (take_number(rest, "x", found.group[2]) && take_number(rest, "x", found.group[1]) &&
        take_number(rest, "-", found.group[0]) && take_number(rest, "_SIMD-", found.lanes)) {
        text = rest;
        pipeline = found;
    }
}

std::string suffix_of(const Pipeline &pipeline) {
    std::string text = pipeline.task ? "_TASK" : "";
    if (const auto [x, y, z] = pipeline.group; pipeline.has_group())
        text += fmt::format("_SIMD-{}-{}x{}x{}", pipeline.lanes, x, y, z);
    if (pipeline.units != 1)
        text += fmt::format("_CU-{}", pipeline.units);
    return text;
}

} // namespace

std::string to_string(const BinaryName &name) {
    constexpr std::array flavours{"", "_profiling", "_emu"};
    return fmt::format("{}{}{}_{}.{}", name.stem, suffix_of(name.pipeline),
                       flavours.at(static_cast<std::size_t>(name.flavour)),
                       name.native ? "Ref" : "Ctrl",
                       name.vendor == Vendor::amd ? "xclbin" : "aocx");
}

std::string to_string(const Pipeline &pipeline) {
    const std::string suffix = suffix_of(pipeline);
    return suffix.empty() ? "NDRANGE" : suffix.substr(1);
}

std::optional<BinaryName> parse_name(std::string_view file_name) {
    BinaryName name;
    if (take_suffix(file_name, ".xclbin"))
        name.vendor = Vendor::amd;
    else if (!take_suffix(file_name, ".aocx"))
        return {};
    name.native = take_suffix(file_name, "_Ref");
    if (!name.native && !take_suffix(file_name, "_Ctrl"))
        return {};
    if (take_suffix(file_name, "_emu"))
        name.flavour = Flavour::emulation;
    else if (take_suffix(file_name, "_profiling"))
        name.flavour = Flavour::profiling;
    take_number(file_name, "_CU-", name.pipeline.units);
    take_simd(file_name, name.pipeline);
    name.pipeline.task = take_suffix(file_name, "_TASK");
    if (file_name.empty())
        return {};
    name.stem = file_name;
    return name;
}

Flavour parse_flavour(std::string_view text) {
    const auto is = [&](const char *word) {
        return boost::iequals(text, word, std::locale::classic());
    };
    if (is("hardware") || is("hw"))
        return Flavour::hardware;
    if (is("profiling"))
        return Flavour::profiling;
    if (is("emulation") || is("emu"))
        return Flavour::emulation;
    refuse("'{}' is not a flavour: give hardware, profiling or emulation", text);
}

Flavour default_flavour() {
    return Flavour::CTRL_FPGA_DEFAULT_FLAVOUR;
}

} // namespace ctrl::fpga
