#include "grid_file.hpp"

#include <apps/common/line_reader.hpp>
#include <apps/common/progress.hpp>
#include <apps/common/quote.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cfloat>
#include <cmath>

namespace bench {
namespace {

constexpr int most_title_lines = 20;

class GridReader {
  public:
    GridReader(const std::string &path, int64_t rows, int64_t cols)
        : lines_(path), cols_(cols), cells_(rows * cols),
          need_(fmt::format("a {} x {} grid (--rows, --cols) has {}", rows, cols, cells_)) {}

    std::vector<float> read() {
        Progress progress("reading number", cells_);
        while (lines_.next()) {
            split_line();
            if (fields_.empty() || skip_title())
                continue;
            const size_t before = grid_.size();
            take_fields();
            progress.advance(grid_.size() - before);
        }
        if (grid_.size() < cells_)
            lines_.file().fail(fmt::format("ends at line {} after {} numbers, and {}{}",
                                           lines_.number(), grid_.size(), need_, title_note_));
        return std::move(grid_);
    }

  private:
    void split_line() {
        std::string_view rest = lines_.content();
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
        title_note_ = fmt::format("; line {}, {}, was taken for a title", lines_.number(),
                                  quote(lines_.text()));
        return true;
    }

    void take_fields() {
        if (grid_.empty())
            indexed_ = fields_.size() == 2 && fields_[0] == "0" && separator_ != ',' &&
                       (cols_ != 2 || separator_ == '\t');
        if (indexed_) {
            if (fields_.size() != 2 || fields_[0] != std::to_string(grid_.size()))
                lines_.fail(fmt::format("expected the index {} and a number, not {}", grid_.size(),
                                        quote(lines_.text())));
            fields_.erase(fields_.begin());
        } else if (fields_.size() != 1 && fields_.size() != cols_) {
            lines_.fail(fmt::format("expected one number or a row of {}, not {}{}", cols_,
                                    quote(lines_.text()), comma_advice(lines_.text())));
        }
        for (const std::string_view field : fields_)
            take_number(field);
    }

    void take_number(std::string_view field) {
        const std::optional<double> value = to_number(field);
        if (!value)
            lines_.fail(fmt::format("{} is not a number{}", quote(field), comma_advice(field)));
        if (!(std::abs(*value) <= FLT_MAX))
            lines_.fail(fmt::format("{} is not a finite float32 number", quote(field)));
        if (grid_.size() == cells_)
            lines_.fail(fmt::format("too many numbers: {}", need_));
        grid_.push_back(float(*value));
    }

    static const char *comma_advice(std::string_view text) {
        return text.find(',') == std::string_view::npos
                   ? ""
                   : "; write decimals with a point, not a comma";
    }

    LineReader lines_;
    size_t cols_, cells_;
    std::string need_;
    std::vector<float> grid_;

    std::vector<std::string_view> fields_; // of the line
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
