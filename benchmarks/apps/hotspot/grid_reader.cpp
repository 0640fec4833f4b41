#include "grid_file.hpp"

#include <apps/common/input_file.hpp>
#include <apps/common/progress.hpp>
#include <apps/common/quote.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <optional>

namespace bench {
namespace {

constexpr size_t longest_line = 32 << 20;
constexpr int most_title_lines = 20;

std::string_view trim(std::string_view text, std::string_view unwanted) {
    text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
    return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

// NaN stands for a number beyond the range of a double.
std::optional<double> to_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-"))
        text.remove_prefix(1);
    double value = NAN;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc::invalid_argument || end != text.data() + text.size())
        return std::nullopt;
    return value;
}

class GridReader {
  public:
    GridReader(const std::string &path, int64_t rows, int64_t cols)
        : file_(path), cols_(cols), cells_(rows * cols),
          need_(fmt::format("a {} x {} grid (--rows, --cols) has {}", rows, cols, cells_)) {}

    std::vector<float> read() {
        char byte_order_mark[3];
        if (file_.starts_with("\xEF\xBB\xBF"))
            file_.read(byte_order_mark, sizeof byte_order_mark);
        Progress progress("reading number", cells_);
        while (next_line()) {
            split_line();
            if (fields_.empty() || skip_title())
                continue;
            const size_t before = grid_.size();
            take_fields();
            progress.advance(grid_.size() - before);
        }
        if (grid_.size() < cells_)
            file_.fail(fmt::format("ends at line {} after {} numbers, and {}{}", line_number_,
                                   grid_.size(), need_, title_note_));
        return std::move(grid_);
    }

  private:
    // Lines end in LF, CR LF or CR.
    bool next_line() {
        if (file_.at_end())
            return false;
        line_.clear();
        line_number_++;
        int byte = file_.get();
        for (; byte != EOF && byte != '\n' && byte != '\r'; byte = file_.get()) {
            if (byte == 0)
                fail("this is binary data or UTF-16; save the numbers as ASCII or UTF-8 text");
            if (line_.size() == longest_line)
                fail(fmt::format("longer than {} MiB", longest_line >> 20));
            line_ += char(byte);
        }
        if (byte == '\r' && file_.starts_with("\n"))
            file_.get();
        return true;
    }

    // Spreadsheets pad lines with separators, and quote fields.
    void split_line() {
        std::string_view rest =
            trim(std::string_view(line_).substr(0, line_.find('#')), " \t,;\"\x1A");
        const auto has = [&](char c) { return rest.find(c) != std::string_view::npos; };
        separator_ = has(';') ? ';' : has('\t') ? '\t' : has(',') ? ',' : ' ';
        fields_.clear();
        while (!rest.empty()) {
            const size_t end = std::min(rest.find(separator_), rest.size());
            fields_.push_back(trim(rest.substr(0, end), " \t\""));
            rest = trim(rest.substr(std::min(end + 1, rest.size())), " \t");
        }
    }

    // A damaged first number may pass for a title, but the count then comes out short.
    bool skip_title() {
        const auto is_letter = [](unsigned char c) { return std::isalpha(c) || c > 127; };
        const auto is_word = [&](std::string_view field) {
            return !to_number(field) && std::ranges::any_of(field, is_letter);
        };
        if (!grid_.empty() || titles_ == most_title_lines || std::ranges::none_of(fields_, is_word))
            return false;
        titles_++;
        title_note_ =
            fmt::format("; line {}, {}, was taken for a title", line_number_, quote(line_));
        return true;
    }

    void take_fields() {
        if (grid_.empty())
            indexed_ = fields_.size() == 2 && fields_[0] == "0" && separator_ != ',' &&
                       (cols_ != 2 || separator_ == '\t');
        if (indexed_) {
            if (fields_.size() != 2 || fields_[0] != std::to_string(grid_.size()))
                fail(fmt::format("expected the index {} and a number, not {}", grid_.size(),
                                 quote(line_)));
            fields_.erase(fields_.begin());
        } else if (fields_.size() != 1 && fields_.size() != cols_) {
            fail(fmt::format("expected one number or a row of {}, not {}{}", cols_, quote(line_),
                             comma_advice(line_)));
        }
        for (const std::string_view field : fields_)
            take_number(field);
    }

    void take_number(std::string_view field) {
        const std::optional<double> value = to_number(field);
        if (!value)
            fail(fmt::format("{} is not a number{}", quote(field), comma_advice(field)));
        if (!(std::abs(*value) <= FLT_MAX))
            fail(fmt::format("{} is not a finite float32 number", quote(field)));
        if (grid_.size() == cells_)
            fail(fmt::format("too many numbers: {}", need_));
        grid_.push_back(float(*value));
    }

    static const char *comma_advice(std::string_view text) {
        return text.find(',') == std::string_view::npos
                   ? ""
                   : "; write decimals with a point, not a comma";
    }

    [[noreturn]] void fail(const std::string &cause) const {
        file_.fail(fmt::format("line {}: {}", line_number_, cause));
    }

    InputFile file_;
    size_t cols_, cells_;
    std::string need_;
    std::vector<float> grid_;

    std::string line_;
    int64_t line_number_ = 0;
    std::vector<std::string_view> fields_; // of line_
    char separator_ = ' ';
    bool indexed_ = false;
    int titles_ = 0;
    std::string title_note_;
};

} // namespace

std::vector<float> read_grid(const std::string &path, int64_t rows, int64_t cols) {
    return GridReader(path, rows, cols).read();
}

} // namespace bench
