// Numbers in text.
#include "run/table.hpp"
#include "run/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <optional>

namespace ctrl::cli {
namespace {

constexpr double exact_integers = 0x1p53;

// A cell as from_chars takes it, with a point for a decimal comma.
std::string plain(std::string_view cell) {
    std::string text(cell.substr(cell.starts_with('+') ? 1 : 0));
    if (text.starts_with("\u2212"))
        text.replace(0, std::strlen("\u2212"), "-");
    std::ranges::replace(text, ',', '.');
    if (strcasecmp(text.c_str(), "true") == 0 || strcasecmp(text.c_str(), "false") == 0)
        return text.size() == 4 ? "1" : "0";
    return text;
}

// One that is beyond a double's range gives NaN.
std::optional<double> number_in(std::string_view cell) {
    double value = NAN;
    const auto read = [&](std::string_view text) {
        return !text.empty() && std::from_chars(text.begin(), text.end(), value).ptr == text.end();
    };
    if (read(cell))
        return value;
    value = NAN;
    return read(plain(cell)) ? std::optional(value) : std::nullopt;
}

bool is_number(std::string_view cell) {
    return number_in(cell).has_value();
}

// Whether its mark could be one between thousands, as in 1,234.
bool may_be_grouped(std::string_view cell) {
    cell = trimmed(cell, "+-");
    const std::size_t mark = cell.find_first_of(",.");
    return mark >= 1 && mark <= 3 && cell[0] != '0' && cell.size() == mark + 4 &&
           cell.find_first_not_of("0123456789", mark + 1) == nowhere;
}

// A spreadsheet writes #N/A or #DIV/0! for a value that it lacks.
bool is_comment(std::string_view line) {
    line = trimmed(line, " \t");
    const std::size_t end = line.find_first_not_of("#ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return line.starts_with('#') && (end < 2 || end == nowhere || !std::strchr("/!?", line[end]));
}

class CsvReader {
  public:
    CsvReader(std::string_view text, char decimal) : text_(text), decimal_(decimal) {
        // The last line of numbers is the surest guide, since a title may hold anything.
        std::string_view last;
        each_line([&](std::string_view line) {
            if (line.find_first_of("0123456789") != nowhere)
                last = trimmed(line, " ");
        });
        for (const char candidate : {';', '\t', '|', ','})
            if (separator_ == ' ' && candidate != decimal && split(last, candidate).size() > 1)
                separator_ = candidate;
    }

    // Calls visit(cell, its number) for each, row by row, and returns the shape.
    template <class Visit>
    std::vector<std::int64_t> each_cell(const Visit &visit) {
        std::int64_t rows = 0, columns = 0, margin = 0;
        std::vector<std::string_view> cells;
        std::vector<double> numbers;
        each_line([&](std::string_view line) {
            cells_of(line, cells);
            if (cells.empty())
                return;
            if (rows == 0 && std::ranges::none_of(cells, is_number)) {
                title_note_ =
                    fmt::format("; line {}, '{:.40}', was taken for a title", line_, line);
                return;
            }
            if (rows == 0) // a table need not begin in the sheet's first column
                margin = std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin();
            for (std::int64_t i = 0; i < std::ssize(cells); i++)
                if (i < margin && !cells[i].empty())
                    refuse("line {}, column {}: the lines before it have no number there", line_,
                           i + 1);
            numbers.clear();
            for (std::size_t i = margin; i < cells.size(); i++) {
                const std::optional<double> number = number_in(cells[i]);
                if (!number)
                    refuse("line {}, column {}: '{:.40}' is not a number", line_, i + 1, cells[i]);
                numbers.push_back(*number);
            }
            cells.erase(cells.begin(), cells.begin() + margin);
            if (rows++ > 0 && std::ssize(cells) != columns)
                refuse("line {} has {} numbers, and the lines before it {}{}", line_, cells.size(),
                       columns, hint());
            columns = std::ssize(cells);
            for (std::size_t i = 0; i < cells.size(); i++)
                visit(cells[i], numbers[i]);
        });
        return rows == 1 || columns == 1 ? std::vector{rows * columns} : std::vector{rows, columns};
    }

    // Lists the numbers, and returns the shape. Throws if a mark might stand between thousands.
    std::vector<std::int64_t> survey(std::vector<double> &numbers) {
        struct Mark {
            std::string first;
            bool certain = false;
        } points, commas;
        auto shape = each_cell([&](std::string_view cell, double number) {
            numbers.push_back(number);
            const char *at =
                std::ranges::find_if(cell, [](char c) { return c == ',' || c == '.'; });
            if (at == cell.end())
                return;
            if (decimal_ && *at != decimal_)
                refuse("line {}: '{}' has another decimal mark than --decimal says", line_, cell);
            Mark &mark = *at == ',' ? commas : points;
            if (mark.first.empty())
                mark.first = fmt::format("line {}: '{}'", line_, cell);
            mark.certain = mark.certain || !may_be_grouped(cell);
        });
        if (!points.first.empty() && !commas.first.empty())
            refuse("{} has a point, and {} a comma: save it with no marks between thousands",
                   points.first, commas.first);
        const Mark &used = points.first.empty() ? commas : points;
        if (!decimal_ && !used.first.empty() && !used.certain &&
            (&used == &commas || separator_ == ';'))
            refuse(
                "{} may be a fraction or a count of thousands: give --decimal {}, or save it with "
                "no marks between thousands",
                used.first, &used == &commas ? "comma" : "point");
        return shape;
    }

    [[nodiscard]] const char *hint() const {
        return separator_ == ',' && !decimal_
                   ? "; if its commas are decimal ones, give --decimal comma"
                   : "";
    }
    // A damaged first row may pass for a title, but the count then comes out short.
    [[nodiscard]] const std::string &title_note() const { return title_note_; }
    [[nodiscard]] long line() const { return line_; }

  private:
    template <class Visit>
    void each_line(const Visit &visit) {
        line_ = 0;
        for (std::string_view rest = text_; !rest.empty();) {
            const std::size_t end =
                std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }) -
                rest.begin();
            line_++;
            if (const std::string_view line = rest.substr(0, end); !is_comment(line))
                visit(line);
            rest.remove_prefix(
                std::min(end + (rest.substr(end).starts_with("\r\n") ? 2 : 1), rest.size()));
        }
    }

    // Spreadsheets pad rows with empty cells.
    void cells_of(std::string_view line, std::vector<std::string_view> &cells) const {
        split(line, separator_, cells);
        if (separator_ == ' ')
            std::erase(cells, "");
        while (!cells.empty() && cells.back().empty())
            cells.pop_back();
    }

    std::string_view text_;
    char decimal_, separator_ = ' ';
    long line_ = 0;
    std::string title_note_;
};

// An integer is read as one, since a double would round a large one.
bool store(std::string_view cell, const CtrlArray &to) {
    const std::string text = plain(cell);
    const auto as = [&](auto value, CtrlTypeClass type_class) -> std::optional<bool> {
        if (!parse(text, value))
            return {};
        const CtrlArray from =
            ctrl_array(&value, ctrl_type_of(type_class, sizeof value), 0, nullptr, 0);
        return ctrl_convert({}, nullptr, &to, &from) == CTRL_OK;
    };
    const bool real = to.type->type_class == CTRL_CLASS_REAL;
    std::optional<bool> stored;
    if (!real)
        stored = text.starts_with('-') ? as(std::int64_t{}, CTRL_CLASS_SIGNED)
                                       : as(std::uint64_t{}, CTRL_CLASS_UNSIGNED);
    if (double value = 0;
        !stored && parse(text, value) && (real || std::abs(value) < exact_integers))
        stored = as(value, CTRL_CLASS_REAL);
    return stored.value_or(false);
}

} // namespace

Table read_csv(std::istream &file, const CtrlPort &port, char decimal) {
    const std::size_t limit = (1 << 20) + 128 * port.length;
    std::string text;
    while (file && text.size() < limit) {
        const std::string more = read_bytes(file, std::min(limit - text.size(), piece_size));
        if (more.find('\0') != nowhere)
            refuse("it is neither an .npy file nor text in UTF-8: save it as one of those");
        text += more;
    }
    if (text.size() == limit)
        refuse("it is far too long to hold just {} numbers", port.length);
    CsvReader reader(std::string_view(text).substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0),
                     decimal);
    std::vector<double> numbers;
    numbers.reserve(std::min<std::size_t>(port.length, text.size()));
    const std::vector<std::int64_t> shape = reader.survey(numbers);
    if (const std::int64_t count = shape[0] * (shape.size() > 1 ? shape[1] : 1);
        count != port.length)
        refuse("it has {} numbers{}, and must have {}{}", count,
               shape.size() > 1 ? fmt::format(" in {} rows", shape[0]) : "", port.length,
               count > port.length ? reader.hint() : reader.title_note());

    // Text has at most two dimensions.
    Table table(port.type, port.rank > 2 ? std::vector{port.length} : shape);
    const CtrlArray all = ctrl_array(numbers.data(), ctrl_type_named("double"), 1, &port.length, 0);
    if (std::ranges::all_of(numbers, [](double x) { return std::abs(x) < exact_integers; }) &&
        ctrl_convert({}, nullptr, &table.array, &all) == CTRL_OK)
        return table;

    // Cell by cell, for the numbers that a double does not settle and for the line of a fault.
    CtrlArray next = ctrl_array(table.bytes.data(), port.type, 0, nullptr, 0);
    reader.each_cell([&](std::string_view cell, double) {
        if (!store(cell, next))
            refuse("line {}: {} cannot hold {}", reader.line(), port.type->name, cell);
        next.data = static_cast<char *>(next.data) + port.type->size;
    });
    return table;
}

void write_csv(std::FILE *file, const Table &table) {
    const CtrlArray &array = table.array;
    const std::int64_t columns = array.rank > 1 ? array.shape[array.rank - 1] : 1;
    const auto write_as = [&]<class T>(T) {
        const Table wide(ctrl_type_of(ctrl_type_class<T>(), sizeof(T)), {table.length});
        ctrl_convert({}, nullptr, &wide.array, &array);
        for (std::int64_t i = 0; i < table.length; i++)
            fmt::print(file, "{}{}", static_cast<const T *>(wide.array.data)[i],
                       (i + 1) % columns ? ',' : '\n');
    };
    if (array.type->type_class == CTRL_CLASS_REAL)
        array.type->size == sizeof(float) ? write_as(float{}) : write_as(double{});
    else
        array.type->type_class == CTRL_CLASS_SIGNED ? write_as(std::int64_t{})
                                                    : write_as(std::uint64_t{});
}

} // namespace ctrl::cli
