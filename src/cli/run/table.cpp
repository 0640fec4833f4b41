#include "run/table.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>

namespace ctrl::cli {
namespace {

constexpr std::string_view kinds = "?biuf"; // NumPy's letter for each CtrlTypeClass
constexpr std::size_t piece_size = 1 << 20; // memory grows with what a file holds, not what it says
constexpr auto nowhere = std::string_view::npos;

std::string_view trimmed(std::string_view text, std::string_view waste) {
    text.remove_prefix(std::min(text.find_first_not_of(waste), text.size()));
    return text.substr(0, text.find_last_not_of(waste) + 1);
}

template <class T>
bool parse(std::string_view text, T &value) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end();
}

// The pieces between separators that are outside quotes.
std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    bool quoted = false;
    for (std::size_t begin = 0, at = 0; at <= text.size(); at++) {
        if (at == text.size() || (text[at] == separator && !quoted)) {
            pieces.push_back(trimmed(text.substr(begin, at - begin), " \t\"'"));
            begin = at + 1;
        } else if (text[at] == '"') {
            quoted = !quoted;
        }
    }
    return pieces;
}

// The value of a key in an .npy header, which is a Python dictionary.
std::string_view npy_field(std::string_view header, std::string_view key) {
    const std::size_t at = header.find(':', header.find(key));
    if (at == nowhere)
        refuse("its header has no '{}'", key);
    const std::string_view rest = trimmed(header.substr(at + 1), " ");
    return trimmed(rest.substr(0, rest.find_first_of(rest.starts_with('(') ? ")" : ",}")), " ('\"");
}

std::string read_bytes(std::istream &file, std::size_t most) {
    std::string text;
    while (file && text.size() < most) {
        const std::size_t size = text.size(), more = std::min(most - size, piece_size);
        text.resize(size + more);
        text.resize(size + file.read(&text[size], static_cast<std::streamsize>(more)).gcount());
    }
    if (file.bad())
        refuse("it cannot be read: {}", std::strerror(errno));
    return text;
}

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

bool is_number(std::string_view cell) {
    const std::string text = plain(cell);
    double value = 0;
    return !text.empty() && std::from_chars(text.data(), text.data() + text.size(), value).ptr ==
                                text.data() + text.size();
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

    // Calls visit(cell) for each, row by row, and returns the shape.
    template <class Visit>
    std::vector<std::int64_t> each_cell(const Visit &visit) {
        std::int64_t rows = 0, columns = 0, margin = 0;
        each_line([&](std::string_view line) {
            std::vector<std::string_view> cells = cells_of(line);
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
            for (std::size_t i = margin; i < cells.size(); i++)
                if (!is_number(cells[i]))
                    refuse("line {}, column {}: '{:.40}' is not a number", line_, i + 1, cells[i]);
            cells.erase(cells.begin(), cells.begin() + margin);
            if (rows++ > 0 && std::ssize(cells) != columns)
                refuse("line {} has {} numbers, and the lines before it {}{}", line_, cells.size(),
                       columns, hint());
            columns = std::ssize(cells);
            std::ranges::for_each(cells, visit);
        });
        return rows == 1 || columns == 1 ? std::vector{rows * columns} : std::vector{rows, columns};
    }

    // Returns the shape. Throws if a mark might stand between thousands.
    std::vector<std::int64_t> survey() {
        struct Mark {
            std::string first;
            bool certain = false;
        } points, commas;
        auto shape = each_cell([&](std::string_view cell) {
            const std::size_t at = cell.find_first_of(",.");
            if (at == nowhere)
                return;
            if (decimal_ && cell[at] != decimal_)
                refuse("line {}: '{}' has another decimal mark than --decimal says", line_, cell);
            Mark &mark = cell[at] == ',' ? commas : points;
            if (mark.first.empty())
                mark.first = fmt::format("line {}: '{}'", line_, cell);
            mark.certain |= !may_be_grouped(cell);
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
    [[nodiscard]] std::vector<std::string_view> cells_of(std::string_view line) const {
        std::vector<std::string_view> cells = split(line, separator_);
        if (separator_ == ' ')
            std::erase(cells, "");
        while (!cells.empty() && cells.back().empty())
            cells.pop_back();
        return cells;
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
    constexpr double exact_integers = 0x1p53;
    if (double value = 0;
        !stored && parse(text, value) && (real || std::abs(value) < exact_integers))
        stored = as(value, CTRL_CLASS_REAL);
    return stored.value_or(false);
}

} // namespace

Table read_npy(std::istream &file, const CtrlPort &port) {
    const std::string start = read_bytes(file, npy_magic.size() + 2);
    if (!start.starts_with(npy_magic) || start.size() < 8 || start[6] < 1 || start[6] > 3)
        refuse("it is not an .npy file of version 1, 2 or 3");
    std::uint32_t size = 0;
    file.read(reinterpret_cast<char *>(&size), start[6] == 1 ? 2 : 4);
    const std::string header = read_bytes(file, std::min(size, 1U << 16U));
    if (header.size() != size)
        refuse("its header is cut short");

    const std::string_view code = npy_field(header, "descr");
    std::size_t element = 0;
    const CtrlType *type =
        code.size() > 2 && kinds.find(code[1]) != nowhere && parse(code.substr(2), element)
            ? ctrl_type_of(static_cast<CtrlTypeClass>(kinds.find(code[1])), element)
            : nullptr;
    if (!type)
        refuse("its elements are '{:.20}': save integers, float32, float64 or booleans", code);
    std::vector<std::int64_t> shape;
    double length = 1;
    for (const std::string_view extent : split(npy_field(header, "shape"), ',')) {
        if (!extent.empty() &&
            (!parse(trimmed(extent, "L"), shape.emplace_back()) || shape.back() < 0))
            refuse("its shape has the extent '{:.40}'", extent);
        length *= extent.empty() ? 1 : static_cast<double>(shape.back());
    }
    if (shape.size() > CTRL_MAX_RANK)
        refuse("it has {} dimensions, and the limit is {}", shape.size(), CTRL_MAX_RANK);
    if (length != static_cast<double>(port.length))
        refuse("it has {} elements, and must have {}", length, port.length);

    const std::string data = read_bytes(file, port.length * element);
    if (data.size() != port.length * element)
        refuse("it is cut short: it holds {} of its {} elements", data.size() / element,
               port.length);
    Table table(type, shape,
                npy_field(header, "fortran_order") == "True" ? CTRL_ARRAY_COLUMN_MAJOR : 0);
    std::ranges::copy(data, table.bytes.begin());
    for (auto at = table.bytes.begin(); code[0] == '>' && at != table.bytes.end(); at += element)
        std::reverse(at, at + element);
    return table;
}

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
    const std::vector<std::int64_t> shape = reader.survey();
    if (const std::int64_t count = shape[0] * (shape.size() > 1 ? shape[1] : 1);
        count != port.length)
        refuse("it has {} numbers{}, and must have {}{}", count,
               shape.size() > 1 ? fmt::format(" in {} rows", shape[0]) : "", port.length,
               count > port.length ? reader.hint() : reader.title_note());

    // Text has at most two dimensions.
    Table table(port.type, port.rank > 2 ? std::vector{port.length} : shape);
    CtrlArray next = ctrl_array(table.bytes.data(), port.type, 0, nullptr, 0);
    reader.each_cell([&](std::string_view cell) {
        if (!store(cell, next))
            refuse("line {}: {} cannot hold {}", reader.line(), port.type->name, cell);
        next.data = static_cast<char *>(next.data) + port.type->size;
    });
    return table;
}

void write_npy(std::FILE *file, const Table &table) {
    const CtrlArray &array = table.array;
    std::string header = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': (",
                                     kinds[array.type->type_class], array.type->size);
    for (int d = 0; d < array.rank; d++)
        header += fmt::format("{},", array.shape[d]);
    header += ")}";
    constexpr std::size_t before = 10, alignment = 64;
    header.append(alignment - 1 - (before + header.size()) % alignment, ' ') += '\n';
    fmt::print(file, "{}{:c}{:c}{:c}{:c}{}", npy_magic, 1, 0, header.size() % 256,
               header.size() / 256, header);
    std::fwrite(table.bytes.data(), 1, table.bytes.size(), file);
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
