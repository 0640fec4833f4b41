#include "line_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace bench {

LineReader::LineReader(const std::string &path) : file_(path) {
    char byte_order_mark[3];
    if (file_.starts_with("\xEF\xBB\xBF"))
        file_.read(byte_order_mark, sizeof byte_order_mark);
}

bool LineReader::next() {
    constexpr size_t longest_line = 32 << 20;
    if (file_.at_end())
        return false;
    text_.clear();
    number_++;
    int byte = file_.get();
    for (; byte != EOF && byte != '\n' && byte != '\r'; byte = file_.get()) {
        if (byte == 0)
            fail("this is binary data or UTF-16; save the numbers as ASCII or UTF-8 text");
        if (text_.size() == longest_line)
            fail(fmt::format("longer than {} MiB", longest_line >> 20));
        text_ += char(byte);
    }
    if (byte == '\r' && file_.starts_with("\n"))
        file_.get();
    return true;
}

std::string_view LineReader::content() const {
    return trim(std::string_view(text_).substr(0, text_.find('#')), " \t,;\"\x1A");
}

void LineReader::fail(const std::string &cause) const {
    file_.fail(fmt::format("line {}: {}", number_, cause));
}

std::string_view trim(std::string_view text, std::string_view unwanted) {
    text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
    return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

std::optional<double> to_number(std::string_view text) {
    if (constexpr std::string_view minus = "\u2212"; text.starts_with(minus))
        return to_number("-" + std::string(text.substr(minus.size())));
    if (text.starts_with('+') && !text.starts_with("+-"))
        text.remove_prefix(1);
    double value = NAN;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc::invalid_argument || end != text.data() + text.size())
        return std::nullopt;
    return value;
}

} // namespace bench
