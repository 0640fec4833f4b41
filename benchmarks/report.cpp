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

} // namespace

void Report::add(const std::string &key, const Value &value) {
    fields_.emplace_back(key, value);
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
