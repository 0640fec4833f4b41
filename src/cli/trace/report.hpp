// The figures that `ctrl trace` prints, as tables that either form of output can show.
#pragma once

#include "critical_path.hpp"

#include <variant>

namespace ctrl::cli {

struct Column {
    enum class Unit { text, count, time, bytes, rate, share, ratio };

    const char *key; // in JSON, and in capitals as its heading
    Unit unit = Unit::text;
};

// Times are in nanoseconds, and rates in bytes a second.
using Cell = std::variant<std::string, double>;

struct Section {
    const char *key, *title;
    std::vector<Column> columns;
    std::vector<std::vector<Cell>> rows{};
};

struct Report {
    Section summary; // of one row
    std::vector<Section> tables;
    std::vector<std::string> notes; // reasons to doubt the figures
};

Report make_report(const Timeline &timeline, const std::vector<Cause> &causes,
                   const std::vector<PathStep> &path);

} // namespace ctrl::cli
