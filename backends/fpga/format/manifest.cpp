#include "fpga/format/manifest.hpp"

#include "common/roles.hpp"
#include "fpga/format/bytes.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace ctrl::fpga {
namespace {

using common::role_names;
using Json = nlohmann::json;

constexpr std::array<std::string_view, 24> field_names{
    "offset",  "card0",  "card1",  "card2",  "card3",  "stride0", "stride1", "stride2",
    "stride3", "last",   "sink",   "count0", "count1", "count2",  "axis0",   "axis1",
    "axis2",   "begin0", "begin1", "begin2", "end0",   "end1",    "end2",    "run"};

std::string text_at(const Json &object, const char *key) {
    return printable(object.at(key).get<std::string>());
}

std::string optional_text_at(const Json &object, const char *key) {
    return object.contains(key) ? text_at(object, key) : "";
}

Json with_optional(Json object, const char *key, const std::string &text) {
    if (!text.empty())
        object[key] = text;
    return object;
}

const Json::array_t &list_at(const Json &object, const char *key) {
    return object.at(key).get_ref<const Json::array_t &>();
}

std::int64_t number(const Json &value, std::int64_t least, std::int64_t most) {
    if (!value.is_number_integer() || value < least || value > most)
        refuse("its record is damaged: a number is not one from {} to {}", least, most);
    return value.get<std::int64_t>();
}

int number_at(const Json &object, const char *key, int least, int most = INT32_MAX) {
    return static_cast<int>(number(object.at(key), least, most));
}

template <class Enum, std::size_t size>
Enum named(const std::array<std::string_view, size> &names, const Json &value) {
    const std::string name = value.get<std::string>();
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
        refuse("its record is damaged: '{}' has no meaning", printable(name));
    return static_cast<Enum>(found - names.begin());
}

Json write_fields(const std::vector<Field> &fields) {
    Json list = Json::array();
    for (const Field field : fields)
        list.push_back(to_string(field));
    return list;
}

std::vector<Field> read_fields(const Json::array_t &list, bool of_tile) {
    std::vector<Field> fields;
    for (const Json &name : list) {
        fields.push_back(named<Field>(field_names, name));
        if ((fields.back() < Field::count0) != of_tile || fields.size() > field_names.size())
            refuse("its record is damaged: '{}' is out of place", to_string(fields.back()));
    }
    return fields;
}

std::vector<std::string> read_names(const Json::array_t &list) {
    std::vector<std::string> names;
    for (const Json &name : list)
        names.push_back(printable(name.get<std::string>()));
    return names;
}

Json write_parameter(const ParameterRecord &parameter) {
    return {{"name", parameter.name},
            {"tile", parameter.tile},
            {"role", parameter.role ? Json(to_string(*parameter.role)) : Json()},
            {"type", parameter.type},
            {"scalar", parameter.scalar},
            {"size", parameter.size},
            {"fields", write_fields(parameter.fields)},
            {"bank", parameter.bank}};
}

ParameterRecord read_parameter(const Json &object) {
    ParameterRecord parameter;
    parameter.name = text_at(object, "name");
    parameter.tile = object.at("tile");
    if (!object.at("role").is_null())
        parameter.role = named<CtrlRole>(role_names, object.at("role"));
    parameter.type = text_at(object, "type");
    parameter.scalar = text_at(object, "scalar");
    parameter.size = number_at(object, "size", 0);
    parameter.fields = read_fields(list_at(object, "fields"), true);
    parameter.bank = number_at(object, "bank", -1);
    return parameter;
}

Json write_kernel(const KernelRecord &kernel) {
    Json parameters = Json::array();
    for (const ParameterRecord &parameter : kernel.parameters)
        parameters.push_back(write_parameter(parameter));
    const Json object{{"name", kernel.name},
                      {"entry", kernel.entry},
                      {"stop_entry", kernel.stop_entry},
                      {"task", kernel.pipeline.task},
                      {"lanes", kernel.pipeline.lanes},
                      {"group", kernel.pipeline.group},
                      {"units", kernel.pipeline.units},
                      {"rank", kernel.rank},
                      {"generic", kernel.generic},
                      {"autorun", kernel.autorun},
                      {"wide", kernel.wide},
                      {"dense", kernel.dense},
                      {"exact", kernel.exact},
                      {"blocks", kernel.blocks},
                      {"parameters", parameters},
                      {"space", write_fields(kernel.space)},
                      {"channels", kernel.channels},
                      {"ports", kernel.ports}};
    return with_optional(object, "body", kernel.body);
}

KernelRecord read_kernel(const Json &object) {
    KernelRecord kernel;
    kernel.name = text_at(object, "name");
    kernel.entry = text_at(object, "entry");
    kernel.stop_entry = text_at(object, "stop_entry");
    kernel.pipeline.task = object.at("task");
    kernel.pipeline.lanes = number_at(object, "lanes", 1);
    for (std::size_t axis = 0; axis < 3; axis++)
        kernel.pipeline.group[axis] = number(object.at("group").at(axis), 0, INT32_MAX);
    kernel.pipeline.units = number_at(object, "units", 1);
    check(kernel.pipeline);
    kernel.rank = number_at(object, "rank", 0, 3);
    kernel.generic = object.at("generic");
    kernel.body = optional_text_at(object, "body");
    kernel.autorun = object.at("autorun");
    kernel.wide = object.at("wide");
    kernel.dense = object.at("dense");
    kernel.exact = object.at("exact");
    kernel.blocks = object.value("blocks", false);
    for (const Json &parameter : list_at(object, "parameters"))
        kernel.parameters.push_back(read_parameter(parameter));
    kernel.space = read_fields(list_at(object, "space"), false);
    kernel.channels = read_names(list_at(object, "channels"));
    kernel.ports = read_names(list_at(object, "ports"));
    return kernel;
}

} // namespace

std::string_view to_string(Field field) {
    return field_names.at(static_cast<std::size_t>(field));
}

std::string_view to_string(CtrlRole role) {
    return role_names.at(role);
}

std::string scalar_name(CtrlTypeClass type_class, std::size_t size) {
    std::string integer = size == 1 ? "char" : size == 2 ? "short" : size == 4 ? "int" : "long";
    if (type_class == CTRL_CLASS_SIGNED)
        return integer;
    if (type_class == CTRL_CLASS_UNSIGNED || type_class == CTRL_CLASS_BOOL)
        return "u" + integer;
    if (type_class == CTRL_CLASS_REAL)
        return size == sizeof(float) ? "float" : "double";
    return {};
}

std::string to_json(const Manifest &manifest) {
    Json kernels = Json::array();
    for (const KernelRecord &kernel : manifest.kernels)
        kernels.push_back(write_kernel(kernel));
    const Json object{{"version", manifest.version}, {"key", manifest.key}, {"kernels", kernels}};
    return with_optional(object, "source", manifest.source)
        .dump(-1, ' ', false, Json::error_handler_t::replace);
}

Manifest parse_manifest(std::string_view json) {
    try {
        const Json object = Json::parse(checked_metadata(json, "its record"));
        Manifest manifest;
        manifest.version = number_at(object, "version", 1);
        if (manifest.version > convention_version)
            refuse("it has version {} of the calling convention, and this libctrl knows those up "
                   "to {}: use a later libctrl, or rebuild it",
                   manifest.version, convention_version);
        manifest.key = text_at(object, "key");
        manifest.source = optional_text_at(object, "source");
        for (const Json &kernel : list_at(object, "kernels"))
            manifest.kernels.push_back(read_kernel(kernel));
        return manifest;
    } catch (const Json::exception &error) {
        refuse("its record is damaged: {}", printable(error.what()));
    }
}

} // namespace ctrl::fpga
