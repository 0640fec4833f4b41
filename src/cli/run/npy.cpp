// NumPy's .npy files.
#include "run/table.hpp"
#include "run/text.hpp"

namespace ctrl::cli {
namespace {

constexpr std::string_view kinds = "?biuf"; // NumPy's letter for each CtrlTypeClass

// The value of a key in an .npy header, which is a Python dictionary.
std::string_view npy_field(std::string_view header, std::string_view key) {
    const std::size_t at = header.find(':', header.find(key));
    if (at == nowhere)
        refuse("its header has no '{}'", key);
    const std::string_view rest = trimmed(header.substr(at + 1), " ");
    return trimmed(rest.substr(0, rest.find_first_of(rest.starts_with('(') ? ")" : ",}")), " ('\"");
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

} // namespace ctrl::cli
