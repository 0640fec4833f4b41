// AMD's binaries, as XRT's xclbin.h lays them out.
#include "fpga/format/image.hpp"
#include "fpga/format/xml.hpp"

#include <map>

namespace ctrl::fpga {
namespace {

constexpr std::size_t length_at = 304, version_at = 328, mode_at = 332, platform_at = 352,
                      platform_size = 64, count_at = 448, sections_at = 456;
constexpr std::uint16_t hardware_emulation = 4, software_emulation = 5, partial_emulation = 6;
constexpr std::uint32_t kernel_xml = 2, memory_topology = 6, connectivity = 7, ip_layout = 8;
constexpr std::uint32_t kernel_ip = 1;
constexpr std::size_t max_connections = std::size_t{1} << 22U;

struct SectionEntry {
    std::uint32_t kind;
    char name[16];
    std::uint64_t offset, size;
};

struct Memory {
    std::uint8_t type, used;
    std::uint64_t size, address;
    char tag[16];
};

struct Ip {
    std::uint32_t type, properties;
    std::uint64_t address;
    char name[64]; // kernel:unit
};

struct Connection {
    std::uint32_t argument, ip, memory;
};

// A count, then entries at their own alignment. An absent section has none.
template <class Entry>
std::vector<Entry> read_table(std::string_view section, std::string_view what) {
    std::vector<Entry> entries;
    if (section.empty())
        return entries;
    const std::uint64_t count = checked_count(read_at<std::uint32_t>(section, 0, what), what);
    for (std::uint64_t i = 0; i < count; i++)
        entries.push_back(read_at<Entry>(section, alignof(Entry) + i * sizeof(Entry), what));
    return entries;
}

ImageKernel read_kernel(const pugi::xml_node &node) {
    using Kind = ImageArgument::Kind;
    ImageKernel kernel;
    kernel.name = text_of(node, "name");
    for (const pugi::xml_node &entry : node.children("arg")) {
        // One with no id is the runtime's own, such as a work-group's number.
        if (text_of(entry, "id").empty())
            continue;
        // A struct passed by value may have an entry for each of its fields.
        if (entry.attribute("id").as_ullong() + 1 == kernel.arguments.size()) {
            kernel.arguments.back().size = 0;
            continue;
        }
        const int space = entry.attribute("addressQualifier").as_int();
        const Kind kind = space == 0 ? Kind::value : space == 3 ? Kind::local : Kind::global;
        const pugi::xml_attribute size = entry.attribute("hostSize");
        kernel.arguments.push_back(
            {kind, size.as_uint(), text_of(entry, "name"), text_of(entry, "type")});
    }
    const pugi::xml_node required = node.child("compileWorkGroupSize");
    const Axes group{required.attribute("x").as_uint(), required.attribute("y").as_uint(),
                     required.attribute("z").as_uint()};
    kernel.pipeline.task = group == Axes{1, 1, 1};
    if (!kernel.pipeline.task)
        kernel.pipeline.group = group;
    return kernel;
}

void add_units(Image &image, const std::vector<Ip> &ips,
               const std::vector<Connection> &connections) {
    std::map<std::string, ImageKernel *> kernels;
    for (ImageKernel &kernel : image.kernels)
        kernels.emplace(kernel.name, &kernel);

    std::map<std::uint32_t, std::pair<ImageKernel *, std::size_t>> places;
    std::size_t possible = 0;
    for (std::uint32_t i = 0; i < ips.size(); i++) {
        const std::string name = printable({ips[i].name, sizeof ips[i].name});
        const std::size_t colon = name.find(':');
        const auto owner = kernels.find(name.substr(0, colon));
        if (ips[i].type != kernel_ip || owner == kernels.end())
            continue;
        ImageKernel &kernel = *owner->second;
        if ((possible += kernel.arguments.size()) > max_connections)
            refuse("it is damaged: its compute units have over {} arguments", max_connections);
        places[i] = {&kernel, kernel.units.size()};
        kernel.units.push_back({name.substr(colon + 1), std::vector(kernel.arguments.size(), -1)});
        kernel.pipeline.units = static_cast<int>(kernel.units.size());
    }

    for (const Connection &connection : connections) {
        if (connection.ip >= ips.size() || connection.memory >= image.banks.size())
            refuse("it is damaged: a connection names a compute unit or a bank that it lacks");
        if (const auto place = places.find(connection.ip); place != places.end()) {
            std::vector<int> &banks = place->second.first->units[place->second.second].banks;
            if (connection.argument < banks.size() && banks[connection.argument] < 0)
                banks[connection.argument] = static_cast<int>(connection.memory);
        }
    }
}

} // namespace

Image read_xclbin(std::string_view bytes) {
    bytes = slice(bytes, 0, read_at<std::uint64_t>(bytes, length_at, "the header"),
                  "the length that its header states");
    std::map<std::uint32_t, std::string_view> sections;
    const auto count =
        checked_count(read_at<std::uint32_t>(bytes, count_at, "the header"), "sections");
    for (std::uint64_t i = 0; i < count; i++) {
        const auto entry = read_at<SectionEntry>(bytes, sections_at + i * sizeof(SectionEntry),
                                                 "the table of sections");
        sections.emplace(entry.kind, slice(bytes, entry.offset, entry.size, "a section"));
    }

    Image image;
    image.vendor = Vendor::amd;
    image.board = printable(slice(bytes, platform_at, platform_size, "the header"));
    image.compiler =
        fmt::format("xclbin {}.{}.{}", read_at<std::uint8_t>(bytes, version_at + 2, "the header"),
                    read_at<std::uint8_t>(bytes, version_at + 3, "the header"),
                    read_at<std::uint16_t>(bytes, version_at, "the header"));
    const auto mode = read_at<std::uint16_t>(bytes, mode_at, "the header");
    image.emulation =
        mode == hardware_emulation || mode == software_emulation || mode == partial_emulation;
    for (const Memory &memory : read_table<Memory>(sections[memory_topology], "memory banks"))
        image.banks.push_back(printable({memory.tag, sizeof memory.tag}));

    if (sections[kernel_xml].empty())
        refuse("it is damaged: it has no description of its kernels");
    const pugi::xml_document document = parse_xml(sections[kernel_xml], "the kernels' XML");
    for (const pugi::xml_node &node :
         document.first_element_by_path("project/platform/device/core").children("kernel"))
        image.kernels.push_back(read_kernel(node));
    add_units(image, read_table<Ip>(sections[ip_layout], "compute units"),
              read_table<Connection>(sections[connectivity], "connections"));
    return image;
}

} // namespace ctrl::fpga
