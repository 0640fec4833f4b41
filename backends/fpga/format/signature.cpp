#include "fpga/format/signature.hpp"

#include "fpga/format/error.hpp"
#include "support/parameters.hpp"

#include <algorithm>
#include <cctype>

namespace ctrl::fpga {
namespace {

using Kind = ImageArgument::Kind;

// AMD spells one platform with colons and dots in one place, and with underscores in another.
std::string letters_of(std::string text) {
    std::erase_if(text, [](unsigned char letter) { return !std::isalnum(letter); });
    return text;
}

std::string describe(const ImageArgument &argument) {
    return argument.kind == Kind::global  ? "a global pointer"
           : argument.kind == Kind::local ? "a local pointer"
           : argument.size == 0           ? "a value"
                                          : fmt::format("a value of {} bytes", argument.size);
}

void check_arguments(const ImageKernel &kernel, const std::vector<ImageArgument> &expected,
                     std::string_view source) {
    if (kernel.arguments.size() != expected.size())
        refuse("its kernel '{}' takes {} arguments, and {} makes {}", kernel.name,
               kernel.arguments.size(), source, expected.size());
    for (std::size_t i = 0; i < expected.size(); i++) {
        const ImageArgument &has = kernel.arguments[i], &wants = expected[i];
        const bool sized = has.kind == Kind::value && has.size != 0 && wants.size != 0;
        if (has.kind != wants.kind || (sized && has.size != wants.size))
            refuse("argument {} of its kernel '{}' is {}, and {} has {} for '{}'", i + 1,
                   kernel.name, describe(has), source, describe(wants), wants.name);
    }
}

ImageArgument argument_for(const ParameterRecord &parameter) {
    return {parameter.tile ? Kind::global : Kind::value, parameter.size, parameter.name, {}};
}

bool same_type(const ParameterRecord &built, const ParameterRecord &declared) {
    if (!built.scalar.empty())
        return built.scalar == declared.scalar;
    return letters_of(built.type) == letters_of(declared.type) &&
           (built.size == 0 || built.size == declared.size);
}

} // namespace

std::string board_name(const BoardIdentity &board) {
    // Intel's is "board : description".
    if (board.vendor == Vendor::intel)
        return board.emulator ? "" : board.name.substr(0, board.name.find(" :"));
    return board.name;
}

void check_board(const Image &image, const BoardIdentity &board) {
    if (image.vendor != board.vendor)
        refuse("it is {}, whatever its name",
               image.vendor == Vendor::amd ? "an xclbin" : "an aocx");
    if (!image.loadable)
        refuse("it holds no circuit: it is the compiler's intermediate file");
    const std::string name = board_name(board);
    const bool other_board =
        !name.empty() && !image.board.empty() && letters_of(name) != letters_of(image.board);
    if (image.emulation && !board.emulator)
        refuse("it was built for emulation, and the device is the board '{}'", name);
    if (other_board || (board.emulator && !image.emulation && board.vendor == Vendor::intel))
        refuse("it was built for the board '{}', and the device is {}", image.board,
               name.empty() ? "the emulator" : "'" + name + "'");
}

void check_entry(const KernelRecord &record, const Image &image) {
    // A board's binary does not list the kernels that the host cannot launch.
    if (record.autorun)
        return;
    for (const std::string &entry : {record.entry, record.stop_entry})
        if (!entry.empty() && !image.find(entry))
            refuse("its record lists the kernel '{}', which it does not hold", entry);
    if (record.entry.empty())
        refuse("its record is damaged: '{}' has no entry point", record.name);

    std::vector<ImageArgument> expected;
    const auto add_struct = [&](const std::vector<Field> &fields, const std::string &name) {
        expected.push_back({Kind::value, fields.size() * record.field_size(), name, {}});
    };
    for (const ParameterRecord &parameter : record.parameters) {
        expected.push_back(argument_for(parameter));
        if (parameter.tile)
            add_struct(parameter.fields, parameter.name);
    }
    if (!record.space.empty())
        add_struct(record.space, "the thread space");
    check_arguments(*image.find(record.entry), expected, "its record");
}

void check_prototype(const KernelRecord &record, const CtrlPrototype &prototype) {
    if (std::ssize(record.parameters) != prototype.parameter_count)
        refuse("its kernel '{}' has {} parameters, and the prototype {}", record.name,
               record.parameters.size(), prototype.parameter_count);
    for (int i = 0; i < prototype.parameter_count; i++) {
        const ParameterRecord &built = record.parameters[i];
        const ParameterRecord declared = record_of(prototype.parameters[i]);
        // A KTILE cannot start a reduction, since the kernel does not know of it.
        const bool same_role = built.role
                                   ? built.role == declared.role
                                   : declared.tile && !is_reduction(prototype.parameters[i].role);
        if (built.tile != declared.tile || !same_role || !same_type(built, declared))
            refuse("parameter {} of its kernel '{}' is {}, and the prototype's is {}{}", i + 1,
                   record.name, to_string(built), to_string(declared),
                   to_string(built) == to_string(declared) ? ", whose definition has changed" : "");
    }
}

KernelRecord native_record(const ImageKernel &kernel, const Pipeline &named,
                           const CtrlPrototype &prototype) {
    KernelRecord record;
    record.name = record.entry = kernel.name;
    record.exact = true;
    // The file knows its own shape best, but not every file says its width.
    record.pipeline = kernel.pipeline;
    if (!record.pipeline.has_group())
        record.pipeline.task |= named.task;
    if (!record.pipeline.task && !record.pipeline.has_group())
        record.pipeline.group = named.group;
    if (!record.pipeline.task)
        record.pipeline.lanes = std::max(kernel.pipeline.lanes, named.lanes);
    record.pipeline.units = std::max(kernel.pipeline.units, named.units);
    check(record.pipeline);

    std::vector<ImageArgument> expected;
    for (const CtrlParameter &parameter : parameters_of(prototype)) {
        if (is_reduction(parameter.role))
            refuse("a native kernel cannot take the reduction '{}': make it an OUT tile",
                   parameter.name);
        expected.push_back(argument_for(record.parameters.emplace_back(record_of(parameter))));
    }
    check_arguments(kernel, expected, "the prototype");
    return record;
}

ParameterRecord record_of(const CtrlParameter &parameter) {
    return {.name = parameter.name,
            .tile = parameter.role != CTRL_ROLE_INVAL,
            .role = parameter.role,
            .type = parameter.type.name,
            .scalar = scalar_name(parameter.type.type_class, parameter.type.size),
            .size = parameter.type.size,
            .fields = {}};
}

std::string to_string(const ParameterRecord &parameter) {
    return fmt::format("{} {}{} {}", parameter.role ? to_string(*parameter.role) : "KTILE",
                       parameter.tile ? "HitTile_" : "", parameter.type, parameter.name);
}

} // namespace ctrl::fpga
