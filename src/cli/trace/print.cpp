#include "print.hpp"

#include "units.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace ctrl::cli {
namespace {

using Json = nlohmann::ordered_json;
using Unit = Column::Unit;

constexpr std::size_t rows_shown = 24;

std::string text_of(const Cell &cell, const Column &column) {
    if (column.unit == Unit::text)
        return std::get<std::string>(cell);
    const double value = std::get<double>(cell);
    // A moment needs enough digits to be given back as a window.
    const bool moment =
        column.key == std::string_view("from") || column.key == std::string_view("to");
    switch (column.unit) {
    case Unit::time:
        return time_text(std::llround(value), moment ? 6 : 3);
    case Unit::bytes:
        return size_text(value);
    case Unit::rate:
        return fmt::format("{:.2f} GB/s", value / 1e9);
    case Unit::share:
        return fmt::format("{:.1f}%", 100 * value);
    default:
        return fmt::format("{:.{}f}", value, column.unit == Unit::ratio ? 2 : 0);
    }
}

std::string heading_of(const Column &column) {
    std::string heading = column.key;
    for (char &c : heading)
        c = c == '_' ? ' ' : static_cast<char>(std::toupper(c));
    return heading;
}

void print_table(const Section &table) {
    const std::size_t shown = std::min(table.rows.size(), rows_shown);
    std::vector<std::string> lines(shown + 1);
    for (std::size_t c = 0; c < table.columns.size(); c++) {
        const Column &column = table.columns[c];
        std::vector cells{heading_of(column)};
        for (std::size_t row = 0; row < shown; row++)
            cells.push_back(text_of(table.rows[row][c], column));
        const std::size_t width = width_of(std::ranges::max(cells, {}, width_of));
        for (std::size_t i = 0; i < lines.size(); i++) {
            const std::string padding(width - width_of(cells[i]), ' ');
            lines[i] +=
                "  " + (column.unit == Unit::text ? cells[i] + padding : padding + cells[i]);
        }
    }
    fmt::print("{}\n", table.title);
    for (const std::string &line : lines)
        fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
    if (shown < table.rows.size())
        fmt::print("  and {} more, which --json lists\n", table.rows.size() - shown);
}

Json json_of(const Section &table) {
    Json rows = Json::array();
    for (const std::vector<Cell> &cells : table.rows) {
        Json &row = rows.emplace_back();
        for (std::size_t c = 0; c < cells.size(); c++) {
            const auto [key, unit] = table.columns[c];
            if (unit == Unit::text)
                row[key] = std::get<std::string>(cells[c]);
            else if (const double value = std::get<double>(cells[c]); unit == Unit::time)
                row[key + std::string("_us")] = value / 1e3;
            else if (unit == Unit::count || unit == Unit::bytes)
                row[key] = std::llround(value);
            else
                row[key] = value;
        }
    }
    return rows;
}

} // namespace

std::size_t width_of(std::string_view text) {
    return std::ranges::count_if(text, [](unsigned char c) { return c >> 6 != 2; });
}

void print_text(const Report &report) {
    for (const std::string &note : report.notes)
        fmt::print("{}\n\n", note);
    print_table(report.summary);
    for (const Section &table : report.tables) {
        if (table.rows.empty())
            continue;
        fmt::print("\n");
        print_table(table);
    }
}

void print_json(const Report &report) {
    Json all;
    all["notes"] = report.notes;
    all[report.summary.key] = json_of(report.summary).at(0);
    for (const Section &table : report.tables)
        all[table.key] = json_of(table);
    fmt::print("{}\n", all.dump(2));
}

} // namespace ctrl::cli
