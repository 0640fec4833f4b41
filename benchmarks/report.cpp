#include "report.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace bench {
namespace {

std::string as_text(bool value) {
    return value ? "yes" : "no";
}

std::string as_text(int64_t value) {
    return std::to_string(value);
}

std::string as_text(double value) {
    return fmt::format("{:g}", value);
}

std::string as_text(const std::string &value) {
    return value;
}

std::string as_text(const std::vector<double> &values) {
    return fmt::format("{:g}", fmt::join(values, " "));
}

std::string as_text(const Report::Table &table) {
    std::string text = fmt::format("\n{:>17}", fmt::join(table.columns, ""));
    for (const std::vector<double> &row : table.rows)
        text += fmt::format("\n{:>17.4g}", fmt::join(row, ""));
    return text;
}

} // namespace

void to_json(nlohmann::ordered_json &json, const Report::Table &table) {
    json = nlohmann::ordered_json::array();
    for (size_t row = 0; row < table.rows.size(); row++)
        for (size_t column = 0; column < table.rows[row].size(); column++)
            json[row][table.columns.at(column)] = table.rows[row][column];
}

void Report::add(const std::string &key, const Value &value) {
    fields_.emplace_back(key, value);
}

void Report::add_rates(Work work, double seconds) {
    add("gflops", work.operations / seconds * 1e-9);
    add("gigabytes_a_second", work.bytes / seconds * 1e-9);
    add("intensity", work.operations / work.bytes);
}

void Report::print(bool json, std::FILE *stream) const {
    nlohmann::ordered_json object;
    std::string lines;
    for (const auto &field : fields_)
        std::visit(
            [&](const auto &value) {
                object[field.first] = value;
                lines += fmt::format("{:<18} {}\n", field.first, as_text(value));
            },
            field.second);
    std::fputs((json ? object.dump() + '\n' : lines).c_str(), stream);
}

} // namespace bench
