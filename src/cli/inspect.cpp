#include "inspect.hpp"

#include "fpga/format/binary.hpp"
#include "fpga/format/error.hpp"
#include "fpga/format/signature.hpp"
#include "support/parameters.hpp"

#include <ctrl/array.h>

#include <nlohmann/json.hpp>

#include <sstream>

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

// The arithmetic type within "__global const unsigned int *", or null.
Json class_of(std::string type) {
    std::ranges::replace(type, '*', ' ');
    std::istringstream words(type);
    std::string name;
    for (std::string word; words >> word;)
        if (!word.starts_with("__") && word != "const" && word != "global" && word != "restrict" &&
            word != "volatile")
            name += (name.empty() ? "" : " ") + word;
    return ctrl_type_named(name.c_str()) ? Json(name) : Json();
}

void add_port(Json &draft, const char *list, int position, const std::string &name, bool array,
              const std::string &type) {
    Json port{{"name", name.empty() ? fmt::format("arg{}", position) : name},
              {"type", array ? "array" : "scalar"},
              {"class", class_of(type)}};
    if (array)
        port["length"] = nullptr;
    port["position"] = position;
    draft[list].push_back(port);
}

// Not every file says which pointers are const, so the last that may be written is the output.
void add_ports(Json &draft, const ImageKernel &kernel) {
    int output = -1, position = 0;
    for (int i = 0; i < std::ssize(kernel.arguments); i++) {
        const ImageArgument &argument = kernel.arguments[i];
        if (argument.kind == ImageArgument::Kind::local)
            refuse("its argument at position {} is a local pointer, which cannot be described", i);
        if (argument.kind == ImageArgument::Kind::global &&
            argument.type.find("const") == std::string::npos)
            output = i;
    }
    for (const auto &[kind, size, name, type] : kernel.arguments) {
        add_port(draft, position == output ? "outputs" : "inputs", position, name,
                 kind == ImageArgument::Kind::global, type);
        position++;
    }
}

void add_ports(Json &draft, const KernelRecord &record) {
    for (int i = 0; i < std::ssize(record.parameters); i++) {
        const ParameterRecord &parameter = record.parameters[i];
        const CtrlRole role = parameter.role.value_or(CTRL_ROLE_IO);
        if (is_reduction(role))
            refuse("its parameter '{}' is a reduction, which cannot be described", parameter.name);
        if (role != CTRL_ROLE_OUT)
            add_port(draft, "inputs", i, parameter.name, parameter.tile, parameter.type);
        if (role == CTRL_ROLE_OUT || role == CTRL_ROLE_IO)
            add_port(draft, "outputs", i, parameter.name, true, parameter.type);
    }
}

Json draft(const std::filesystem::path &file, const std::string &wanted) {
    const Json report = describe(file);
    Json names = Json::array();
    for (const Json &kernel : report["kernels"])
        names.push_back(kernel["name"]);
    if (wanted.empty() ? names.size() != 1
                       : std::find(names.begin(), names.end(), wanted) == names.end())
        refuse("choose one of its kernels with --kernel: it has {}",
               names.empty() ? "none" : listed(names));
    const std::string name = wanted.empty() ? names[0].get<std::string>() : wanted;

    const Binary binary = Binary::open(file);
    Json result{{"version", 1}, {"kernel_name", name}};
    if (!binary.image.board.empty())
        result["board"] = Json::array({binary.image.board});
    result[report["format"].get<std::string>()] = Json::array({file.filename().string()});
    const auto finish = [&](const auto &kernel) {
        if (!kernel.pipeline.task)
            result["threads"] = nullptr;
        result["inputs"] = Json::array();
        result["outputs"] = Json::array();
        add_ports(result, kernel);
        return result;
    };
    if (report["convention"] == "native")
        return finish(*binary.image.find(name));
    return finish(*std::ranges::find(binary.manifest->kernels, name, &KernelRecord::name));
}

} // namespace

void draft_description(const std::string &file, const std::string &kernel) {
    fmt::print("{}\n", within(file, [&] { return draft(file, kernel); }).dump(2));
    fmt::print(stderr,
               "ctrl: this is a draft: replace each null, and check which arrays are outputs\n");
}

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
