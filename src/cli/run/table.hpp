// Arrays in files: NumPy's .npy, and numbers in text.
#pragma once

#include <ctrl/function.h>

#include <fmt/core.h>

#include <cstdio>
#include <istream>
#include <stdexcept>
#include <string>
#include <vector>

namespace ctrl::cli {

// An array and its memory.
struct Table {
    Table(const CtrlType *type, const std::vector<std::int64_t> &shape, unsigned flags = 0)
        : array(ctrl_array(nullptr, type, static_cast<int>(shape.size()), shape.data(), flags)) {
        for (const std::int64_t extent : shape)
            length *= extent;
        bytes.resize(length * type->size);
        array.data = bytes.data();
    }
    Table(Table &&) = default;

    std::int64_t length = 1;
    std::vector<char> bytes;
    CtrlArray array;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args &&...args) {
    throw std::runtime_error(fmt::format(format, std::forward<Args>(args)...));
}

inline constexpr std::string_view npy_magic = "\x93NUMPY";

// Both refuse a file of another length than the port's before they make room for it.
Table read_npy(std::istream &file, const CtrlPort &port);
// `decimal` is '.' or ',', or 0 to tell it from the text.
Table read_csv(std::istream &file, const CtrlPort &port, char decimal);

// Of a dense row-major table.
void write_npy(std::FILE *file, const Table &table);
void write_csv(std::FILE *file, const Table &table);

} // namespace ctrl::cli
