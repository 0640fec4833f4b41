#include "fpga/compiler/entry.hpp"

#include "fpga/compiler/tile_uses.hpp"
#include "fpga/format/error.hpp"
#include "opencl/translation.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>

namespace ctrl::fpga {
namespace {

constexpr std::size_t intel_argument_bytes = 256;
constexpr int intel_banks = 7, amd_banks = 64;

std::string view_name(const ParameterRecord &parameter) {
    return "ctrl_view_" + parameter.name;
}

std::string struct_of(const std::vector<Field> &fields, const std::string &name) {
    std::string members;
    for (const Field field : fields)
        members += fmt::format("CtrlOffset {}; ", to_string(field));
    return fmt::format("typedef struct {{ {}}} {};\n", members, name);
}

// A CtrlIndex of one of OpenCL's work-item functions.
std::string index_of(std::string_view name, std::string_view function, int rank) {
    return fmt::format("    const CtrlIndex {0} = {{(CtrlOffset){1}({2}), (CtrlOffset){1}({3}), "
                       "(CtrlOffset){1}({4})}};\n",
                       name, function, mirrored(0, rank), mirrored(1, rank), mirrored(2, rank));
}

bool mentions(const common::Tokens &tokens, std::string_view name) {
    return std::ranges::find(tokens, name, &common::Token::text) != tokens.end();
}

// Whether made-up values could keep this code in a loop, or take it outside an array.
bool trusts_its_data(const common::Tokens &tokens) {
    for (std::size_t i = 0; i + 1 < tokens.size(); i++) {
        const bool loops = common::is_one_of(tokens[i].text, {"for", "while", "goto"}) &&
                           !common::matches(tokens, i, {"while", "(", "0", ")"}) &&
                           tokens[i + 1].text != "ctrl_done";
        const bool indexes =
            tokens[i].text == "[" &&
            !(common::text_at(tokens, i - 2) == "." &&
              common::is_one_of(tokens[i - 1].text, {"data", "ctrl_source", "card", "stride"})) &&
            !(tokens[i + 1].kind == common::Token::Kind::number &&
              common::text_at(tokens, i + 2) == "]");
        if (loops || indexes)
            return true;
    }
    return false;
}

} // namespace

std::string argument_name(const ParameterRecord &parameter) {
    return "ctrl_arg_" + parameter.name;
}

std::string source_head(const Tuning &tuning, bool has_channels) {
    return fmt::format("{}#define CTRL_NARROW {}\n{}\n",
                       has_channels ? "#pragma OPENCL EXTENSION cl_intel_channels : enable\n" : "",
                       tuning.wide ? 0 : 1, opencl::prelude());
}

std::string identity_of(const ParameterRecord &reduction) {
    if (reduction.role == CTRL_ROLE_REDUCE_SUM)
        return "0";
    const bool least = reduction.role == CTRL_ROLE_REDUCE_MAX;
    std::string type = reduction.scalar;
    if (type == "float" || type == "double")
        return least ? "-INFINITY" : "INFINITY";
    if (least && type.starts_with('u'))
        return "0";
    if (type.ends_with("short"))
        type.erase(type.size() - 3, 1);
    return boost::to_upper_copy(type, std::locale::classic()) + (least ? "_MIN" : "_MAX");
}

Entry::Entry(KernelRecord record, std::vector<Local> locals, const Tuning &tuning,
             const common::Tokens &body, const common::Tokens &helpers, bool takes_addresses)
    : record_(std::move(record)), locals_(std::move(locals)), vendor_(tuning.vendor) {
    tune(tuning);
    const Pipeline &pipeline = record_.pipeline;
    // A GENERIC body is not written for threads outside the space, so they run it only if harmless.
    guarded_ = !pipeline.task &&
               (!record_.generic ||
                (pipeline.lanes > 1 && !trusts_its_data(body) && !trusts_its_data(helpers)));
    // A pointer, or a channel, would let a thread outside the space be seen.
    if (guarded_ && (takes_addresses || !record_.channels.empty() || !record_.ports.empty()))
        record_.exact = true;
    guarded_ &= !record_.exact;
    record_.blocks = takes_blocks(body, helpers);
    choose_fields(body, helpers);
}

// An NDRange runs a block at a global offset, of which only get_global_id takes account.
bool Entry::takes_blocks(const common::Tokens &body, const common::Tokens &helpers) const {
    if (record_.generic)
        return true;
    if (record_.pipeline.task || record_.endless() || !record_.channels.empty() ||
        !record_.ports.empty())
        return false;
    for (const char *name :
         {"get_group_id", "get_global_size", "get_num_groups", "get_global_offset"})
        if (mentions(body, name) || mentions(helpers, name))
            return false;
    return record_.pipeline.has_group() || !mentions(body, "groupId");
}

void Entry::tune(const Tuning &tuning) {
    // OpenCL has hundreds of names of its own, such as step, dot and mix.
    record_.entry = record_.name + "_ctrl";
    record_.wide = tuning.wide;
    record_.dense |= tuning.dense;
    record_.exact |= tuning.exact;

    Pipeline &pipeline = record_.pipeline;
    check(pipeline);
    if (!pipeline.task) {
        pipeline.lanes = tuning.lanes.value_or(pipeline.lanes);
        if (!pipeline.has_group())
            pipeline.group = tuning.group.value_or(Axes{});
        else if (tuning.group && tuning.group != pipeline.group)
            refuse("it fixes its own work-group, which --group cannot change");
    }
    // Copies of an autorun kernel would all read the same channels.
    if (!record_.autorun)
        pipeline.units = tuning.units.value_or(pipeline.units);
    check(pipeline);
    if (vendor_ == Vendor::amd)
        pipeline.lanes = 1;
    if (pipeline.units > 1 &&
        (!record_.channels.empty() || !record_.ports.empty() || record_.endless()))
        refuse("a kernel that uses channels, or is ENDLESS, cannot have several compute units");

    const int banks = vendor_ == Vendor::amd ? amd_banks : intel_banks;
    for (ParameterRecord &parameter : record_.parameters) {
        if (const auto bank = tuning.banks.find(parameter.name);
            bank != tuning.banks.end() && parameter.tile)
            parameter.bank = bank->second;
        if (parameter.bank >= banks)
            refuse("'{}' is given bank {}: give 0 to {}", parameter.name, parameter.bank,
                   banks - 1);
    }
}

void Entry::choose_fields(const common::Tokens &body, const common::Tokens &helpers) {
    for (std::size_t i = 0; i < locals_.size(); i++) {
        ParameterRecord &parameter = record_.parameters[i];
        if (!parameter.tile)
            continue;
        std::set<Field> fields = fields_used(locals_[i].name, body, helpers);
        fields.insert(Field::offset);
        if (record_.dense)
            fields.erase(Field::stride3);
        if (guarded_)
            fields.insert(Field::last);
        if (guarded_ && parameter.role != CTRL_ROLE_IN)
            fields.insert(Field::sink);
        parameter.fields.assign(fields.begin(), fields.end());
    }

    if (record_.autorun)
        return;
    const auto add_three = [&](Field first) {
        record_.space.insert(record_.space.end(), {first, nth(first, 1), nth(first, 2)});
    };
    const bool task = record_.pipeline.task;
    if ((task && !record_.generic) || mentions(body, "threadCount"))
        add_three(Field::count0);
    if (!task && !record_.exact)
        add_three(Field::axis0);
    if (task && record_.generic) {
        add_three(Field::begin0);
        add_three(Field::end0);
    }
    if (record_.endless())
        record_.space.push_back(Field::run);
}

std::string Entry::attributes() const {
    const Pipeline &pipeline = record_.pipeline;
    std::string text;
    const auto add = [&](const std::string &attribute) {
        text += fmt::format("__attribute__(({}))\n", attribute);
    };
    if (pipeline.task)
        add(vendor_ == Vendor::amd ? "reqd_work_group_size(1, 1, 1)" : "max_global_work_dim(0)");
    if (record_.autorun)
        add("autorun");
    if (const auto [x, y, z] = pipeline.group; pipeline.has_group())
        add(fmt::format("reqd_work_group_size({}, {}, {})", x, y, z));
    if (pipeline.lanes > 1)
        add(fmt::format("num_simd_work_items({})", pipeline.lanes));
    if (pipeline.units > 1 && vendor_ == Vendor::intel)
        add(fmt::format("num_compute_units({})", pipeline.units));
    return text;
}

// OpenCL takes no bool or size_t as an argument, even inside a struct.
std::string Entry::value_type(std::size_t index) const {
    const ParameterRecord &parameter = record_.parameters[index];
    return !parameter.scalar.empty() ? parameter.scalar
           : record_.generic         ? fmt::format("CtrlBytes_{}_{}", record_.name, index)
                                     : locals_[index].type;
}

// Only the vendor's compiler knows the size of a kernel file's struct.
std::string Entry::size_check() const {
    std::size_t known = record_.space.size() * record_.field_size();
    std::string unknown;
    for (std::size_t i = 0; i < locals_.size(); i++) {
        const ParameterRecord &parameter = record_.parameters[i];
        if (parameter.tile)
            known += sizeof(std::uint64_t) + parameter.fields.size() * record_.field_size();
        else if (parameter.size != 0)
            known += (parameter.size + 3) / 4 * 4;
        else
            unknown += fmt::format(" + sizeof({})", locals_[i].type);
    }
    const std::string advice =
        fmt::format("Intel allows {} bytes of arguments: pass fewer tiles, or "
                    "put the values in a tile",
                    intel_argument_bytes);
    if (known > intel_argument_bytes)
        refuse("its arguments take {} bytes, and {}", known, advice);
    return unknown.empty()
               ? ""
               : fmt::format("CTRL_DEVICE_ASSERT({}{} <= {}, \"kernel {}: {}\");\n", known, unknown,
                             intel_argument_bytes, record_.name, advice);
}

std::string Entry::signature() const {
    std::string types = vendor_ == Vendor::intel ? size_check() : "", list;
    const auto add = [&](const std::string &type, const std::string &name) {
        list += fmt::format("{}\n    {} {}", list.empty() ? "" : ",", type, name);
    };
    for (std::size_t i = 0; i < locals_.size(); i++) {
        const ParameterRecord &parameter = record_.parameters[i];
        if (parameter.tile) {
            const std::string view = fmt::format("CtrlView_{}_{}", record_.name, i);
            types += struct_of(parameter.fields, view);
            add(fmt::format("__global {}CtrlElement_{} *restrict",
                            parameter.role == CTRL_ROLE_IN ? "const " : "", locals_[i].type),
                argument_name(parameter));
            add(view, view_name(parameter));
            continue;
        }
        if (record_.generic && parameter.scalar.empty())
            types += fmt::format("typedef struct {{ uchar bytes[{}]; }} {};\n", parameter.size,
                                 value_type(i));
        add(value_type(i), argument_name(parameter));
    }
    if (!record_.space.empty()) {
        types += struct_of(record_.space, "CtrlSpace_" + record_.name);
        add("CtrlSpace_" + record_.name, "ctrl_space");
    }
    return fmt::format("\n{}{}__kernel void {}({})", types, attributes(), record_.entry, list);
}

std::string Entry::indices() const {
    std::string text;
    if (std::ranges::count(record_.space, Field::count0) > 0)
        text += "    const CtrlIndex threadCount = {ctrl_space.count0, ctrl_space.count1, "
                "ctrl_space.count2};\n";
    if (record_.pipeline.task)
        return text;
    if (!record_.exact)
        text += "    const bool ctrl_inside = ((CtrlOffset)get_global_id(0) < ctrl_space.axis0) & "
                "((CtrlOffset)get_global_id(1) < ctrl_space.axis1) & "
                "((CtrlOffset)get_global_id(2) < ctrl_space.axis2);\n";
    if (record_.rank == 0)
        return text;
    text += index_of("threadId", "get_global_id", record_.rank);
    if (!record_.generic)
        text += index_of("localId", "get_local_id", record_.rank) +
                index_of("groupId", record_.blocks ? "CTRL_GROUP_IN_SPACE" : "get_group_id",
                         record_.rank) +
                index_of("groupSize", "get_local_size", record_.rank);
    return text + (guarded_ || record_.exact ? "" : "    if (!ctrl_inside) return;\n");
}

std::string Entry::first_element(std::size_t index) const {
    const ParameterRecord &parameter = record_.parameters[index];
    return fmt::format("{}[{}.offset]", argument_name(parameter), view_name(parameter));
}

// A thread outside the space reads inside the tile, and writes to the sink past the buffer's data.
std::string Entry::tile(std::size_t index) const {
    const ParameterRecord &parameter = record_.parameters[index];
    const std::string view = view_name(parameter);
    const auto has = [&](Field field) { return std::ranges::count(parameter.fields, field) > 0; };
    const auto field = [&](Field which, const char *otherwise) {
        return has(which) ? fmt::format("{}.{}", view, to_string(which)) : otherwise;
    };
    const auto four = [&](Field first) {
        return fmt::format("{{{}, {}, {}, {}}}", field(first, "1"), field(nth(first, 1), "1"),
                           field(nth(first, 2), "1"), field(nth(first, 3), "1"));
    };

    // The image begins after the view does if it holds only what a block touches.
    const std::string held = fmt::format("{0}.offset < 0 ? -{0}.offset : 0, {0}.last", view);
    const std::string last = has(Field::last) ? "CTRL_BOUND(" + held + ")" : "CTRL_UNBOUNDED";
    std::string start = view + ".offset", last_data = last;
    if (has(Field::sink)) {
        const std::string sinks =
            parameter.role ? "!ctrl_inside" : fmt::format("!ctrl_inside & ({}.sink >= 0)", view);
        start = fmt::format("({} ? {}.sink : {})", sinks, view, start);
        last_data = fmt::format("CTRL_BOUND_OR_ZERO({}, {})", sinks, held);
    }
    return fmt::format(
        "    {0} {1} = {{(__global CtrlElement_{0} *){2} + {3}, {2} + {4}.offset, {5},\n"
        "        {{{6}, {7}, {8}, {9}, CTRL_ROLE_{10}, 0}}}};\n",
        locals_[index].type, locals_[index].name, argument_name(parameter), start, view,
        record_.generic && reduces(parameter) ? fmt::format("&ctrl_partial_{}", index) : "0",
        four(Field::card0), four(Field::stride0), last, last_data,
        to_string(parameter.role.value_or(CTRL_ROLE_IO)));
}

std::string Entry::locals() const {
    std::string text;
    for (std::size_t i = 0; i < locals_.size(); i++) {
        const ParameterRecord &parameter = record_.parameters[i];
        const auto &[type, name] = locals_[i];
        if (name.empty())
            continue;
        if (parameter.tile)
            text += tile(i);
        else if (record_.generic && parameter.scalar.empty())
            text +=
                fmt::format("    const union {{ {0} bytes; {1} value; }} ctrl_copy_{2} = {{{3}}};\n"
                            "    {1} {4} = ctrl_copy_{2}.value;\n",
                            value_type(i), type, i, argument_name(parameter), name);
        else
            text += fmt::format("    {} {} = {};\n", type, name, argument_name(parameter));
    }
    return text;
}

} // namespace ctrl::fpga
