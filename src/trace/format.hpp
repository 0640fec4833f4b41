// What the writer of a trace and the ctrl command agree on. docs/tracing.md describes the file.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace ctrl::trace {

inline constexpr int format_version = 1;

// The names of the metadata events that begin and end a trace.
inline constexpr std::string_view first_event = "libctrl_begin", last_event = "libctrl_end";

using Nanoseconds = std::int64_t;

// Those up to `free` are requests.
enum class Category : std::uint8_t {
    kernel,
    host_task,
    upload,
    download,
    copy,
    zero,
    join,
    free,
    help, // a worker's share of what another thread runs, or an early slice of a device's launch
    load, // of an FPGA binary
    wait,
    compile,
};
inline constexpr std::array<std::string_view, 12> category_names{
    "kernel", "host task", "upload", "download", "copy", "zero",
    "join",   "free",      "help",   "load",     "wait", "compile"};

constexpr std::string_view name_of(Category category) {
    return category_names.at(static_cast<std::size_t>(category));
}

// Valid UTF-8 that a terminal, JSON and XML all take as text: any other byte becomes \xNN.
std::string printable(std::string_view bytes);

} // namespace ctrl::trace
