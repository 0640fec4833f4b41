#include "dynamic/definition.hpp"

#include "common/tokens.hpp"
#include "dynamic/array.hpp"
#include "dynamic/interned.hpp"
#include "errors/error.hpp"
#include "support/parameters.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

namespace ctrl::dynamic {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_value_bytes = 64 << 10;

void check_type(const CtrlParameter &parameter) {
    const CtrlType &type = parameter.type;
    const bool number =
        type.type_class != CTRL_CLASS_BOOL && ctrl_type_of(type.type_class, type.size);
    if (type.type_class == CTRL_CLASS_POINTER)
        raise(CTRL_ERROR_INVALID, "a kernel cannot take the pointer '{}': make it a tile",
              parameter.name);
    if (is_reduction(parameter.role) && !number)
        raise(CTRL_ERROR_INVALID, "the reduction '{}' needs integers, floats or doubles",
              parameter.name);
    if (type.size == 0 || type.alignment > 64 ||
        (parameter.role == CTRL_ROLE_INVAL && type.size > max_value_bytes))
        raise(CTRL_ERROR_INVALID,
              "the type of '{}' has {} bytes, aligned to {}: the limits are {} for a value, and an "
              "alignment of 64",
              parameter.name, type.size, type.alignment, byte_size(max_value_bytes));
}

void bind_one(const CtrlParameter &parameter, const CtrlArgument &argument, std::byte *block) {
    if (parameter.role == CTRL_ROLE_INVAL) {
        if (!argument.value)
            raise(CTRL_ERROR_INVALID, "it is an array, and must be one {}", parameter.type.name);
        return convert(ctrl_array(block + parameter.offset, &parameter.type, 0, nullptr, 0),
                       ctrl_array(argument.value, argument.type, 0, nullptr, 0));
    }
    if (argument.value)
        raise(CTRL_ERROR_INVALID, "it is a single value, and must be a tile of {}",
              parameter.type.name);
    if (!argument.type || !same_type(*argument.type, parameter.type))
        raise(CTRL_ERROR_INVALID, "its elements are {}, and must be {}",
              argument.type ? argument.type->name : "of no type", parameter.type.name);
    std::memcpy(block + parameter.offset, &argument.tile, sizeof argument.tile);
}

// One index steps by the innermost stride. A column's is free, since that extent is 1, and is
// made the distance between its elements.
void count_with_one_index(const CtrlTile &tile, std::byte *place) {
    CtrlTile counted = tile;
    CtrlView &view = counted.view;
    std::int64_t count = 1, step = 1;
    for (int d = view.rank - 1; d >= 0; count *= view.card[d--])
        if (count == 1)
            step = view.stride[d];
    if (count < 2)
        return;
    bool even = true;
    for (std::int64_t d = view.rank - 1, span = step; d >= 0; span *= view.card[d--])
        even &= view.card[d] == 1 || view.stride[d] == span;
    if (!even)
        raise(CTRL_ERROR_INVALID, "it is a view with gaps, and the kernel gives it one index: give "
                                  "an index for each dimension, or pass a copy");
    std::fill(view.stride + view.rank - 1, std::end(view.stride), step);
    std::memcpy(place, &counted, sizeof counted);
}

void check_bound(const Definition::Bound &bound, const char *name, const CtrlArgument &argument,
                 const Ctrl_Thread &threads) {
    const CtrlArray array = ctrl_array_of_tile(argument.tile, argument.type);
    const std::array counts{threads.count.x, threads.count.y, threads.count.z};
    const std::int64_t has =
        bound.dimension < 0 ? element_count(array) : array.shape[bound.dimension];
    if (array.rank == 0)
        return; // no tile at all, which the launch reports
    if (bound.axis < 0 && has != bound.length)
        raise(CTRL_ERROR_INVALID, "argument '{}': it has {} elements, and must have {}", name,
              shape_text(array), bound.length);
    if (bound.axis >= 0 && std::ranges::count(counts, 0) == 0 && has < counts[bound.axis])
        raise(
            CTRL_ERROR_INVALID,
            "argument '{}': it has {} elements, and the kernel indexes it with threadId.{}, which "
            "reaches {}",
            name, shape_text(array), "xyz"[bound.axis], counts[bound.axis] - 1);
}

std::string time_of(const fs::path &file) {
    std::error_code absent;
    return std::to_string(fs::last_write_time(file, absent).time_since_epoch().count());
}

// Adds the names and times of the files that a source includes, so that an edit of one is noticed.
void note_headers(const std::string &source, const fs::path &folder, std::string &identity) {
    std::istringstream lines(source);
    for (std::string text; std::getline(lines, text);) {
        const common::Tokens tokens = common::tokenize(text);
        const std::string_view name = common::text_at(tokens, 2);
        if (!common::matches(tokens, 0, {"#", "include"}) || !name.starts_with('"'))
            continue;
        std::error_code absent;
        const fs::path file = fs::canonical(folder / name.substr(1, name.size() - 2), absent);
        const std::string line = fmt::format("\n{} {}", file.native(), time_of(file));
        if (!absent && identity.find(line) == std::string::npos)
            note_headers(read_text(file, max_source_bytes), file.parent_path(), identity += line);
    }
}

} // namespace

Definition::Definition(const Signature &signature, std::span<const CtrlType> types)
    : CtrlPrototype{}, work_group_(signature.work_group) {
    for (std::size_t i = 0; i < types.size(); i++) {
        const Signature::Parameter &given = signature.parameters[i];
        CtrlParameter parameter{keep(given.name), given.role, 0, types[i]};
        parameter.type.name = keep(types[i].name);
        check_type(parameter);
        const bool value = given.role == CTRL_ROLE_INVAL;
        const std::size_t alignment = value ? types[i].alignment : alignof(CtrlTile);
        parameter.offset = (arguments_size + alignment - 1) / alignment * alignment;
        arguments_size = parameter.offset + (value ? types[i].size : sizeof(CtrlTile));
        parameters_.push_back(parameter);
        if (given.access)
            access_.emplace_back(*given.access).offset = parameter.offset;
    }
    name = keep(signature.name);
    parameters = parameters_.data();
    parameter_count = static_cast<int>(parameters_.size());
    work_group = work_group_ ? &*work_group_ : nullptr;
    if (!access_.empty()) {
        access_.push_back({0, CTRL_PATTERN_END, {}});
        access = access_.data();
    }
}

Definition::Implementation &Definition::add(CtrlKind kind, CtrlSite site) {
    Implementation &added = implementations_.emplace_back();
    added.kind = kind;
    added.site = {keep(site.file), site.line};
    added.declarations = &newest_declaration_;
    added.order = static_cast<int>(declarations_.size());
    offered_.push_back(&added);
    implementations = offered_.data();
    implementation_count++;
    return added;
}

CtrlDeclaration &Definition::declare(CtrlSite site) {
    CtrlDeclaration &added = declarations_.emplace_back();
    added.next = std::exchange(newest_declaration_, &added);
    added.order = static_cast<int>(declarations_.size()) - 1;
    added.site = ctrl_lasting_site(site.file, site.line);
    return added;
}

void Definition::declare(CtrlSite site, const CtrlType &tile_type) {
    tile_types_.emplace_back(tile_type).name = keep(tile_type.name);
    declare(site).tile_type = &tile_types_.back();
}

void Definition::declare(CtrlSite site, std::string_view text, bool is_function) {
    CtrlDeclaration &added = declare(site);
    added.text = keep(text);
    added.is_function = is_function;
}

void Definition::add_file(const std::string &file, std::optional<CtrlKind> kind) {
    const fs::path path = fs::absolute(file), extension = path.extension();
    if (!kind && extension != ".cl" && extension != ".aocx" && extension != ".xclbin" &&
        extension != ".awsxclbin")
        raise(CTRL_ERROR_INVALID, "{} is not a .cl, .aocx or .xclbin file", file);
    if (kind ? kind == CTRL_KIND_NATIVE_SOURCE : extension == ".cl")
        add(CTRL_KIND_NATIVE_SOURCE, {path.c_str(), 1}).body =
            keep(read_text(path, max_source_bytes));
    else
        add(CTRL_KIND_NATIVE_BINARY, {path.c_str(), 1});
}

// A binary is read only by a device that can use it, and may be absent until then.
std::string Definition::identity() const {
    std::string text;
    for (const Implementation &one : implementations_) {
        text +=
            fmt::format("\n{}\n{}", one.site.file, one.body ? one.body : time_of(one.site.file));
        if (one.body)
            note_headers(one.body, fs::path(one.site.file).parent_path(), text);
    }
    return text;
}

Ctrl_Thread Definition::threads_for(std::span<const CtrlArgument> arguments) const {
    if (usual_threads)
        return *usual_threads;
    const auto first_of = [&](CtrlRole a, CtrlRole b) {
        return std::ranges::find_if(parameters_, [&](const CtrlParameter &parameter) {
            return parameter.role == a || parameter.role == b;
        });
    };
    auto chosen = first_of(CTRL_ROLE_OUT, CTRL_ROLE_IO);
    if (chosen == parameters_.end())
        chosen = first_of(CTRL_ROLE_IN, CTRL_ROLE_IN);
    if (chosen == parameters_.end())
        raise(CTRL_ERROR_INVALID, "it has no tile whose shape could be the thread space: give one");
    const CtrlView &view = arguments[chosen - parameters_.begin()].tile.view;
    if (view.rank > 3)
        raise(CTRL_ERROR_INVALID,
              "argument '{}' has 4 dimensions, and a thread space at most 3: give one",
              chosen->name);
    const auto extent = [&](int d) { return d < view.rank ? view.card[d] : 1; };
    if (view.rank < 2 || (axes_named == 1 && indexed_flat[chosen - parameters_.begin()]))
        return Ctrl_Threads(extent(0) * extent(1) * extent(2));
    if (axes_named < view.rank && extent(axes_named) * (axes_named == 1 ? extent(2) : 1) > 1)
        raise(CTRL_ERROR_INVALID,
              "argument '{}' has {} dimensions, and the kernel never reads threadId.{}: give the "
              "thread space",
              chosen->name, view.rank, "xyz"[axes_named]);
    return {view.rank, {extent(0), extent(1), extent(2)}};
}

Ctrl_Thread Definition::bind(std::span<const CtrlArgument> arguments, const Ctrl_Thread *threads,
                             std::byte *block) const {
    if (arguments.size() != parameters_.size()) {
        std::string names;
        for (const CtrlParameter &parameter : parameters_)
            names += fmt::format("{}{}", names.empty() ? "" : ", ", parameter.name);
        raise(CTRL_ERROR_INVALID, "it takes {} arguments ({}), and was given {}", parameter_count,
              names, arguments.size());
    }
    for (std::size_t i = 0; i < arguments.size(); i++)
        about("argument", parameters_[i].name, [&] {
            bind_one(parameters_[i], arguments[i], block);
            if (indexed_flat[i] && !arguments[i].value)
                count_with_one_index(arguments[i].tile, block + parameters_[i].offset);
        });
    const Ctrl_Thread space = threads ? *threads : threads_for(arguments);
    for (const Bound &bound : bounds)
        check_bound(bound, parameters_[bound.parameter].name, arguments[bound.parameter], space);
    if (!threads)
        check_alike(arguments, space.count.x);
    return space;
}

// A matrix and its transpose have as many elements, and threadId.x would pair the wrong ones.
// So it would with a vector, in a language that flattens column by column.
void Definition::check_alike(std::span<const CtrlArgument> arguments, std::int64_t count) const {
    const auto is_vector = [&](const CtrlArray &array) {
        return std::count(array.shape, array.shape + array.rank, count) > 0 || count == 1;
    };
    std::optional<CtrlArray> first;
    for (const Bound &bound : bounds) {
        const CtrlArgument &argument = arguments[bound.parameter];
        const CtrlArray array = ctrl_array_of_tile(argument.tile, argument.type);
        if (bound.dimension >= 0 || bound.axis != 0 || element_count(array) != count)
            continue;
        if (!first)
            first = array;
        about("argument", parameters_[bound.parameter].name, [&] {
            if (is_vector(array) != is_vector(*first))
                raise(CTRL_ERROR_INVALID,
                      "it has {} elements, and is paired with {}: give both one shape",
                      shape_text(array), shape_text(*first));
            check_shapes(*first, array);
        });
    }
}

std::string read_text(const std::string &file, std::size_t limit) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(file, error);
    if (error)
        raise(CTRL_ERROR_INVALID, "{} cannot be read: {}", file,
              error == std::errc::not_supported ? "it is not a regular file" : error.message());
    if (size > limit)
        raise(CTRL_ERROR_INVALID, "{} has {}, and the limit is {}", file, byte_size(size),
              byte_size(limit));
    std::string text(size, '\0');
    if (!std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text)))
        raise(CTRL_ERROR_INVALID, "{} cannot be read: {}", file, std::strerror(errno));
    if (text.find('\0') != std::string::npos)
        raise(CTRL_ERROR_INVALID, "{} is not text in UTF-8: save it so", file);
    return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::unique_ptr<Definition> native_definition(const Signature &signature) {
    std::vector<CtrlType> types;
    for (const Signature::Parameter &parameter : signature.parameters) {
        const CtrlType *type = type_named(parameter.type);
        if (!type)
            raise(CTRL_ERROR_INVALID, "the type of '{}', {}, is not an arithmetic one",
                  parameter.name, parameter.type);
        if (is_reduction(parameter.role) || parameter.access)
            raise(CTRL_ERROR_INVALID, "a native kernel has no reductions or patterns, and '{}' has",
                  parameter.name);
        types.push_back(*type);
    }
    return std::make_unique<Definition>(signature, types);
}

const Definition &define_native(const char *signature, std::span<const char *const> files) {
    std::unique_ptr<Definition> made = native_definition(parse_signature(signature));
    if (files.empty())
        raise(CTRL_ERROR_INVALID, "it needs a file");
    for (const char *file : files)
        made->add_file(file ? file : "");
    return interned<Definition>(signature + made->identity(), [&] { return std::move(made); });
}

} // namespace ctrl::dynamic

CtrlSite ctrl_lasting_site(const char *file, int line) {
    const auto copy = [&] { return std::make_unique<std::string>(file); };
    return {file ? ctrl::dynamic::interned<std::string>(file, copy).c_str() : nullptr, line};
}
