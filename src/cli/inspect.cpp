#include "inspect.hpp"

#include "fpga/format/binary.hpp"
#include "fpga/format/error.hpp"
#include "fpga/format/signature.hpp"

#include <nlohmann/json.hpp>

namespace ctrl::cli {
namespace {

using namespace fpga;
using Json = nlohmann::ordered_json;

std::string describe(const ImageArgument &argument) {
    using Kind = ImageArgument::Kind;
    std::string text = argument.kind == Kind::global  ? "global "
                       : argument.kind == Kind::local ? "local "
                                                      : "";
    if (!argument.type.empty())
        text += argument.type;
    else
        text += argument.kind == Kind::value ? fmt::format("value of {} bytes", argument.size)
                                             : "pointer";
    return argument.name.empty() ? text : text + " " + argument.name;
}

Json describe(const std::string &name, const Pipeline &pipeline, const ImageKernel *compiled,
              const Image &image) {
    Json units = Json::array();
    for (const ComputeUnit &unit : compiled ? compiled->units : std::vector<ComputeUnit>{}) {
        Json banks = Json::object();
        for (std::size_t i = 0; i < unit.banks.size(); i++)
            if (unit.banks[i] >= 0)
                banks[compiled->arguments[i].name] = image.banks[unit.banks[i]];
        units.push_back({{"name", unit.name}, {"banks", banks}});
    }
    return {{"name", name},
            {"pipeline", to_string(pipeline)},
            {"simd", pipeline.lanes},
            {"compute_units", pipeline.units},
            {"units", units},
            {"traits", Json::array()},
            {"arguments", Json::array()}};
}

Json describe(const KernelRecord &record, const Image &image) {
    Json kernel = describe(record.name, record.pipeline, image.find(record.entry), image);
    for (const auto &[holds, trait] : {std::pair{record.generic, "GENERIC"},
                                       {record.autorun, "AUTORUN"},
                                       {record.endless(), "ENDLESS"},
                                       {record.dense, "DENSE"},
                                       {record.exact, "EXACT"},
                                       {record.wide, "wide"}})
        if (holds)
            kernel["traits"].push_back(trait);
    for (const std::string &channel : record.channels)
        kernel["traits"].push_back("channel " + channel);
    for (const std::string &port : record.ports)
        kernel["traits"].push_back("port " + port);
    for (const ParameterRecord &parameter : record.parameters)
        kernel["arguments"].push_back(
            to_string(parameter) +
            (parameter.bank < 0 ? "" : fmt::format(" in bank {}", parameter.bank)));
    return kernel;
}

// Intel's files do not state their compute units, so the name is asked.
Json describe(const ImageKernel &native, const Image &image, const Pipeline &named) {
    Pipeline pipeline = native.pipeline;
    if (image.vendor == Vendor::intel && pipeline.group == named.group)
        pipeline.lanes = std::max(pipeline.lanes, named.lanes);
    if (image.vendor == Vendor::intel)
        pipeline.units = named.units;
    Json kernel = describe(native.name, pipeline, &native, image);
    for (const ImageArgument &argument : native.arguments)
        kernel["arguments"].push_back(describe(argument));
    return kernel;
}

Json describe(const std::filesystem::path &file) {
    const Binary binary = Binary::open(file);
    binary.verify();
    const Image &image = binary.image;
    const std::optional<BinaryName> name = parse_name(file.filename().native());
    const bool ours = binary.manifest && !binary.manifest->kernels.empty();
    if (name && !name->native && !ours)
        refuse("its name ends in _Ctrl, but it has no record of its calling convention: it is cut "
               "short, or was not built by `ctrl fpga build`");

    Json kernels = Json::array();
    if (ours)
        for (const KernelRecord &record : binary.manifest->kernels)
            kernels.push_back(describe(record, image));
    else
        for (const ImageKernel &kernel : image.kernels)
            kernels.push_back(describe(kernel, image, name ? name->pipeline : Pipeline{}));
    return {
        {"format", image.vendor == Vendor::amd ? "xclbin" : "aocx"},
        {"board", image.board.empty() && image.emulation ? "emulator" : image.board},
        {"target", !image.loadable   ? "none: an intermediate file"
                   : image.emulation ? "emulation"
                                     : "hardware"},
        {"compiler", image.compiler},
        {"convention", ours ? fmt::format("Ctrl, version {}", binary.manifest->version) : "native"},
        {"checksum", binary.manifest ? "right" : "none"},
        {"banks", image.banks},
        {"kernels", kernels}};
}

std::string listed(const Json &texts) {
    std::string text;
    for (const Json &one : texts)
        text += (text.empty() ? "" : ", ") + one.get<std::string>();
    return text;
}

void print_kernel(const Json &kernel) {
    const std::string traits = listed(kernel["traits"]);
    fmt::print("\nkernel {}: {}{}\n  compute units: {}\n", kernel["name"].get<std::string>(),
               kernel["pipeline"].get<std::string>(), traits.empty() ? "" : ", " + traits,
               kernel["compute_units"].get<int>());
    for (const Json &unit : kernel["units"]) {
        fmt::print("    {}", unit["name"].get<std::string>());
        for (const auto &[argument, bank] : unit["banks"].items())
            fmt::print("  {} in {}", argument, bank.get<std::string>());
        fmt::print("\n");
    }
    fmt::print("  arguments: {}\n", kernel["arguments"].size());
    for (const Json &argument : kernel["arguments"])
        fmt::print("    {}\n", argument.get<std::string>());
}

} // namespace

void inspect(const std::string &file, bool as_json) {
    const Json report = within(file, [&] { return describe(std::filesystem::path(file)); });
    if (as_json)
        return fmt::print("{}\n", report.dump(2));
    for (const auto &[key, value] : report.items())
        if (const std::string text = key == "kernels" ? "" : listed(value); !text.empty())
            fmt::print("{:<11} {}\n", key + ':', text);
    for (const Json &kernel : report["kernels"])
        print_kernel(kernel);
}

} // namespace ctrl::cli
