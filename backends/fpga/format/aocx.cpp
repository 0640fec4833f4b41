// Intel's binaries for a board: an ELF32 whose .acl sections describe the circuit.
#include "fpga/format/elf.hpp"
#include "fpga/format/emulator_aocx.hpp"
#include "fpga/format/xml.hpp"

#include <charconv>

namespace ctrl::fpga {
namespace {

// The words of .acl.autodiscovery. Each record begins with the number of its words, which lets a
// reader skip what later compilers have added.
class Words {
  public:
    explicit Words(std::string_view text) : rest_(text) {}

    std::string_view word() {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
        const std::string_view found = rest_.substr(0, rest_.find(' '));
        if (found.empty())
            refuse("it is damaged: .acl.autodiscovery ends early");
        rest_.remove_prefix(found.size());
        return found;
    }

    std::uint32_t number() {
        const std::string_view text = word();
        std::uint32_t value = 0;
        if (const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
            error != std::errc{} || end != text.end())
            refuse("it is damaged: .acl.autodiscovery has '{}' for a number", printable(text));
        return value;
    }

    void skip(std::uint64_t count) {
        while (count-- > 0)
            word();
    }

    Words record() {
        const std::uint32_t count = number();
        const char *start = rest_.data();
        skip(count);
        return Words({start, rest_.data()});
    }

    // A count of entries, the words in each, then the entries.
    void skip_table() {
        const std::uint64_t count = number();
        skip(count * number());
    }

  private:
    std::string_view rest_;
};

ImageArgument::Kind kind_of(unsigned address_space) {
    using Kind = ImageArgument::Kind;
    return address_space == 0 ? Kind::value : address_space == 1 ? Kind::local : Kind::global;
}

ImageKernel discover_kernel(Words words) {
    ImageKernel kernel;
    kernel.name = printable(words.word());
    words.skip(7); // registers, and how it may be launched
    kernel.pipeline.lanes = static_cast<int>(words.number());
    words.skip(1);
    for (auto left = checked_count(words.number(), "arguments"); left > 0; left--) {
        Words fields = words.record();
        ImageArgument &argument = kernel.arguments.emplace_back();
        argument.kind = kind_of(fields.number());
        fields.skip(1);
        argument.size = fields.number();
    }
    words.skip_table(); // printf formats
    words.skip_table(); // local memories
    Axes group{};
    for (std::int64_t &size : group)
        size = words.number();
    words.record(); // the largest work-group
    kernel.pipeline.task = words.number() == 0;
    if (!kernel.pipeline.task)
        kernel.pipeline.group = group;
    return kernel;
}

// Nothing for a version whose layout is not known: the XML then has to do.
std::vector<ImageKernel> discover(std::string_view text) {
    constexpr unsigned known_version = 23;
    Words words(checked_metadata(text.substr(0, text.find('\0')), ".acl.autodiscovery"));
    std::vector<ImageKernel> kernels;
    if (words.number() != known_version)
        return kernels;
    words.record(); // the board
    for (auto left = checked_count(words.number(), "kernels"); left > 0; left--)
        kernels.push_back(discover_kernel(words.record()));
    return kernels;
}

// The compiler adds two arguments to a kernel that prints, and the runtime supplies them.
bool is_hidden(const ImageArgument &argument) {
    return argument.name.find("printf_buffer_") != std::string::npos;
}

void add_argument_names(Image &image, std::string_view xml) {
    std::map<std::string, std::size_t> places;
    for (std::size_t i = 0; i < image.kernels.size(); i++)
        places.emplace(image.kernels[i].name, i);
    const pugi::xml_document document = parse_xml(xml, ".acl.kernel_arg_info.xml");
    for (const pugi::xml_node &node : document.child("board").children("kernel")) {
        const auto [place, added] = places.emplace(text_of(node, "name"), image.kernels.size());
        if (added)
            image.kernels.emplace_back().name = place->first;
        std::vector<ImageArgument> &arguments = image.kernels[place->second].arguments;
        std::size_t index = 0;
        for (const pugi::xml_node &entry : node.children("argument")) {
            if (index == arguments.size())
                arguments.emplace_back().kind =
                    kind_of(entry.attribute("opencl_access_type").as_uint());
            arguments[index].name = text_of(entry, "name");
            arguments[index++].type = text_of(entry, "type_name");
        }
    }
    for (ImageKernel &kernel : image.kernels)
        std::erase_if(kernel.arguments, is_hidden);
}

} // namespace

Image read_aocx(std::string_view bytes) {
    Sections sections = read_sections(bytes);
    if (sections.contains(".ocl.meta"))
        return read_emulator_aocx(sections);
    if (!sections.contains(".acl.board") || !sections.contains(".acl.autodiscovery"))
        refuse("it is an ELF file, but no aocx: it lacks .acl.board or .acl.autodiscovery");

    Image image;
    image.board = printable(sections[".acl.board"]);
    image.compiler = printable(sections[".acl.version"]);
    image.emulation = !sections[".acl.emulator_object.linux"].empty();
    image.loadable = image.emulation || !sections[".acl.fpga.bin"].empty();
    image.kernels = discover(sections[".acl.autodiscovery"]);
    if (const std::string_view xml = sections[".acl.kernel_arg_info.xml"]; !xml.empty())
        add_argument_names(image, xml);
    return image;
}

} // namespace ctrl::fpga
