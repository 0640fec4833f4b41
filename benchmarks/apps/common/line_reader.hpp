// The lines of a text file of numbers, however it was saved. Every error names the line.
#pragma once

#include "input_file.hpp"

#include <optional>

namespace bench {

class LineReader {
  public:
    explicit LineReader(const std::string &path);

    // False at the end of the file. Lines end in LF, CR LF or CR.
    bool next();

    const std::string &text() const { return text_; }
    int64_t number() const { return number_; }
    const InputFile &file() const { return file_; }

    // The line without its comment, and without the separators and quotes that spreadsheets add.
    std::string_view content() const;

    [[noreturn]] void fail(const std::string &cause) const;

  private:
    InputFile file_;
    std::string text_;
    int64_t number_ = 0;
};

std::string_view trim(std::string_view text, std::string_view unwanted);

// NaN stands for a number beyond the range of a double.
std::optional<double> to_number(std::string_view text);

} // namespace bench
