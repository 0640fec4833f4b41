// .ocl.meta has a record for each kernel: its name, eight bytes, the count of its arguments, their
// descriptions, and then properties whose layout changes with the release. So a record
// is found by the form of its beginning, and its attributes by their text.
#include "fpga/format/emulator_aocx.hpp"

#include "fpga/format/bytes.hpp"

#include <algorithm>
#include <cctype>
#include <set>

namespace ctrl::fpga {
namespace {

struct StoredArgument {
    std::uint32_t kind, size, access, offset;
};

constexpr std::uint32_t longest_name = 256, most_arguments = 256;
constexpr std::uint32_t local_pointer = 8, global_pointer = 9, constant_pointer = 10;

template <class T>
bool take(std::string_view &bytes, T &value) {
    if (bytes.size() < sizeof value)
        return false;
    std::memcpy(&value, bytes.data(), sizeof value);
    bytes.remove_prefix(sizeof value);
    return true;
}

bool take_name(std::string_view &bytes, std::string &name) {
    std::uint32_t length = 0; // with the null
    if (!take(bytes, length) || length < 2 || length > longest_name || length > bytes.size() ||
        bytes[length - 1] != '\0')
        return false;
    name = bytes.substr(0, length - 1);
    bytes.remove_prefix(length);
    return !name.starts_with("_Z") && std::ranges::all_of(name, [](unsigned char letter) {
        return std::isalnum(letter) || letter == '_';
    });
}

std::optional<ImageKernel> kernel_at(std::string_view bytes) {
    using Kind = ImageArgument::Kind;
    ImageKernel kernel;
    std::uint64_t unknown = 0;
    std::uint32_t count = 0;
    if (!take_name(bytes, kernel.name) || !take(bytes, unknown) || !take(bytes, count) ||
        count > most_arguments)
        return {};
    for (std::uint64_t end = 0; count > 0; count--) {
        StoredArgument stored{};
        if (!take(bytes, stored) || stored.offset < end || stored.size == 0)
            return {};
        end = std::uint64_t{stored.offset} + 1;
        ImageArgument &argument = kernel.arguments.emplace_back();
        argument.kind = stored.kind == local_pointer ? Kind::local
                        : stored.kind == global_pointer || stored.kind == constant_pointer
                            ? Kind::global
                            : Kind::value;
        // A vector's size is stored as its element's size and its length, in 16 bits each.
        argument.size =
            stored.size > 0xffff ? (stored.size >> 16U) * (stored.size & 0xffffU) : stored.size;
    }
    return kernel;
}

void read_attributes(std::string_view record, Pipeline &pipeline) {
    constexpr std::string_view group = "reqd_work_group_size(";
    pipeline.task = record.find("max_global_work_dim(0)") != std::string_view::npos;
    if (const std::size_t at = record.find(group); !pipeline.task && at != std::string_view::npos) {
        const std::string sizes = printable(record.substr(at + group.size()));
        pipeline.group = parse_group(std::string_view(sizes).substr(0, sizes.find(')')));
    }
}

} // namespace

Image read_emulator_aocx(Sections &sections) {
    if (!sections[".ocl.ir"].starts_with("BC\xc0\xde"))
        refuse("it is damaged: .ocl.ir holds no LLVM bitcode");
    const std::string_view meta = checked_metadata(sections[".ocl.meta"], ".ocl.meta");

    Image image;
    image.emulation = true;
    std::vector<std::size_t> starts;
    std::set<std::string> seen; // a record repeats its name near its end
    for (std::size_t at = 0; at < meta.size(); at++) {
        if (auto kernel = kernel_at(meta.substr(at)); kernel && seen.insert(kernel->name).second) {
            checked_count(seen.size(), "kernels");
            image.kernels.push_back(std::move(*kernel));
            starts.push_back(at);
        }
    }
    starts.push_back(meta.size());
    for (std::size_t i = 0; i < image.kernels.size(); i++)
        read_attributes(meta.substr(starts[i], starts[i + 1] - starts[i]),
                        image.kernels[i].pipeline);
    return image;
}

} // namespace ctrl::fpga
