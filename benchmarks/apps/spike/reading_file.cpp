#include "reading_file.hpp"

#include <apps/common/quote.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace bench {
namespace {

constexpr int most_title_lines = 20;
constexpr double largest_value = 1e30; // so that a window's sums stay finite
constexpr std::string_view padding = " \t\"";

// A spreadsheet may write a whole number as 7.0, and NumPy as 7.0e+00.
std::optional<uint64_t> to_key(std::string_view text) {
    const std::string_view digits = text.substr(text.starts_with('+'));
    uint64_t key = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), key);
    if (error == std::errc() && end == digits.end())
        return key;
    const double real = to_number(text).value_or(-1);
    const bool whole = real >= 0 && real < 0x1p53 && real == std::floor(real);
    return whole ? std::optional(static_cast<uint64_t>(real)) : std::nullopt;
}

} // namespace

ReadingFile::ReadingFile(const std::string &path, int64_t most_keys)
    : lines_(path), part_size_(lines_.file().size() > 0 ? 4096 : 1), names_(most_keys) {}

Readings ReadingFile::next() {
    part_.clear();
    while (part_.size() < part_size_ && lines_.next())
        if (!lines_.content().empty() && !take_line())
            lines_.fail(fmt::format("expected a key and a value, as in '7 21.5', not {}",
                                    quote(lines_.text())));
    if (part_.empty() && numbers_.empty() && titles_ > 1)
        lines_.fail(
            "the file ends, and none of its lines has a whole number for a key and then a value");
    return part_;
}

bool ReadingFile::take_line() {
    const std::string_view line = lines_.content();
    const size_t end = std::min(line.find_first_of(" \t,;\""), line.size());
    std::string_view rest = trim(line.substr(end), padding);
    const bool comma = rest.starts_with(',');
    if (comma || rest.starts_with(';'))
        rest = trim(rest.substr(1), padding);
    // After a semicolon, a comma is a decimal one. After a tab it is too, unless it may mark
    // thousands.
    std::string number(rest);
    const std::string_view between = line.substr(0, rest.data() - line.data());
    const bool may_group = number.size() > 4 && number.find(',') == number.size() - 4;
    if (between.find(';') != std::string_view::npos ||
        (!comma && !may_group && between.find('\t') != std::string_view::npos))
        std::ranges::replace(number, ',', '.');

    const std::optional<uint64_t> key = to_key(line.substr(0, end));
    const std::optional<double> value = to_number(number);
    if (!key && !value && numbers_.empty() && !to_number(line.substr(0, end)) &&
        ++titles_ <= most_title_lines) {
        fmt::print(stderr, "ctrl-bench: line {}, {}, is taken for a title\n", lines_.number(),
                   quote(lines_.text()));
        return true;
    }
    if (!key && value)
        lines_.fail(
            fmt::format("the key {} is not a whole number from 0 up", quote(line.substr(0, end))));
    if (!key || !value)
        return false;
    if (!(std::abs(*value) <= largest_value))
        lines_.fail(fmt::format("{} is not a number within {:g} of 0", quote(rest), largest_value));

    const auto [entry, is_new] = numbers_.try_emplace(*key, numbers_.size());
    if (is_new && entry->second == names_.size())
        lines_.fail(fmt::format("this is one key more than {}: raise --keys", names_.size()));
    if (is_new)
        names_[entry->second] = *key;
    part_.push_back({entry->second, float(*value)});
    return true;
}

std::string ReadingFile::format(Readings readings) const {
    return format_readings(readings, names_);
}

std::string format_readings(Readings readings, std::span<const uint64_t> names) {
    std::string text;
    for (const auto [key, value] : readings)
        fmt::format_to(std::back_inserter(text), "{} {}\n", names.empty() ? key : names[key],
                       value);
    return text;
}

} // namespace bench
