#include "fpga/runtime/variant.hpp"

#include "common/device_source.hpp"
#include "common/variant.hpp"
#include "common/work_group.hpp"
#include "opencl/host_memory.hpp"
#include "support/divide_up.hpp"
#include "support/parameters.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace ctrl::fpga {
namespace {

// The threads of a launch along OpenCL's axes.
struct Grid {
    int rank;
    bool task;
    Axes begin, end, counts;
    Axes fixed; // by CTRL_KERNEL_CHAR, or zeros
    Axes group; // zeros if the driver may choose

    Grid(const Variant &variant, const CtrlPrototype &prototype, const backend::Launch &launch)
        : rank(variant.record.rank != 0 ? variant.record.rank : launch.threads.rank) {
        const KernelRecord &record = variant.record;
        const CtrlWorkGroup *given = prototype.work_group;
        // A native task need not say that it is one.
        task = record.pipeline.task ||
               (variant.native && given && given->task && !record.pipeline.has_group());
        begin = mirrored(common::extents_of(launch.bounds().begin), rank);
        end = mirrored(common::extents_of(launch.bounds().end), rank);
        counts = mirrored(common::extents_of(common::threads_run(launch)), rank);
        fixed = given && !given->task
                    ? mirrored({given->size[0], given->size[1], given->size[2]}, rank)
                    : Axes{};
        group = record.pipeline.has_group() ? record.pipeline.group : fixed;
    }

    [[nodiscard]] Axes padded() const {
        Axes sizes = counts;
        for (std::size_t axis = 0; axis < sizes.size(); axis++)
            if (group[axis] > 0)
                sizes[axis] = round_up(counts[axis], group[axis]);
        return sizes;
    }

    [[nodiscard]] Axes padded_end() const {
        const auto [x, y, z] = padded();
        return {begin[0] + x, begin[1] + y, begin[2] + z};
    }

    [[nodiscard]] bool ragged() const { return !task && padded() != counts; }
};

cl::NDRange range_of(const Axes &sizes) {
    const auto [x, y, z] = sizes;
    return {static_cast<cl::size_type>(x), static_cast<cl::size_type>(y),
            static_cast<cl::size_type>(z)};
}

// A launch's tile, as the fields of the convention describe it.
struct TileArgument {
    TileArgument(const CtrlPrototype &prototype, const backend::Launch &launch, int index)
        : parameter(prototype.parameters[index]), buffer(Buffer::of(*launch.buffers[index])),
          tile(launch.tile(parameter)), byte_offset(common::offset_in(buffer, tile)) {
        // A read that is clamped into a tile of which nothing is held lands on the image's start.
        if (!common::held_in(buffer, tile, parameter.type.size))
            byte_offset = tile.view.last = 0;
    }

    [[nodiscard]] std::int64_t field(Field which) const {
        const auto element =
            static_cast<std::int64_t>(std::max<std::size_t>(parameter.type.size, 1));
        const int number = static_cast<int>(which);
        if (which == Field::offset)
            return byte_offset / element;
        if (which == Field::last)
            return tile.view.last;
        if (which == Field::sink)
            return parameter.role == CTRL_ROLE_IN
                       ? -1
                       : divide_up(static_cast<std::int64_t>(buffer.bytes()), element);
        return which < Field::stride0 ? tile.view.card[number - static_cast<int>(Field::card0)]
                                      : tile.view.stride[number - static_cast<int>(Field::stride0)];
    }

    const CtrlParameter &parameter;
    Buffer &buffer;
    CtrlTile tile;
    std::int64_t byte_offset;
};

std::string objection_to_tile(const Variant &variant, const TileArgument &argument, bool ragged) {
    const char *name = argument.parameter.name;
    const CtrlView &view = argument.tile.view;
    if (variant.native) {
        // XRT refuses a sub-buffer of a buffer whose bank an argument has chosen.
        const bool amd = variant.program->binary.image.vendor == Vendor::amd;
        const bool placed = amd ? argument.byte_offset == 0 : argument.byte_offset % 1024 == 0;
        if (elements_of(view) > 0 && (!is_contiguous(view) || !placed))
            return fmt::format(
                "a plain pointer needs the view '{}' to be contiguous, and to begin {}", name,
                amd ? "where its tile does" : "at a multiple of 1024 bytes");
        return {};
    }
    if (variant.record.dense && view.stride[3] != 1 && view.last > 0)
        return fmt::format("it is DENSE, and the innermost stride of '{}' is {}", name,
                           view.stride[3]);
    if (!variant.record.wide &&
        std::max(std::max<std::int64_t>(argument.field(Field::offset), 0) + view.last + 1,
                 ragged ? argument.field(Field::sink) : 0) > INT32_MAX)
        return fmt::format("'{}' reaches past 2^31 elements, which needs a build with --wide",
                           name);
    if (ragged && (!variant.record.generic || variant.record.pipeline.lanes > 1) &&
        argument.parameter.role != CTRL_ROLE_IN &&
        2 * argument.parameter.type.size > Buffer::sink_bytes)
        return fmt::format("the elements of '{}' are too large for a ragged thread space", name);
    return {};
}

std::string objection_to_grid(const Variant &variant, const CtrlPrototype &prototype,
                              const Ctrl_Thread &space, const Grid &grid) {
    const KernelRecord &record = variant.record;
    // A GENERIC body cannot see its group, and with a reduction it can only be a task.
    if (const CtrlWorkGroup *given = prototype.work_group; given && !ctrl::reduces(prototype)) {
        if (given->task != grid.task)
            return fmt::format("CTRL_KERNEL_CHAR asks for {}",
                               given->task ? "a TASK" : "an NDRANGE");
        if (const auto [x, y, z] = grid.fixed; !grid.task && std::min({x, y, z}) < 1)
            return "CTRL_KERNEL_CHAR has a size below 1";
        else if (!grid.task && grid.group != grid.fixed)
            return fmt::format("CTRL_KERNEL_CHAR asks for the work-group {}x{}x{}", x, y, z);
    }
    if (const auto [x, y, z] = grid.group; record.exact && grid.ragged())
        return fmt::format("its work-group, {}x{}x{}, must divide the thread space, {}x{}x{}{}", x,
                           y, z, grid.counts[0], grid.counts[1], grid.counts[2],
                           variant.native ? ""
                                          : ", since it is EXACT or uses pointers or channels");
    const std::int64_t highest =
        std::max(std::ranges::max(common::extents_of(space)), std::ranges::max(grid.padded_end()));
    if (!variant.native && !record.wide && highest > INT32_MAX)
        return "the thread space reaches past 2^31, which needs a build with --wide";
    return {};
}

// One of AMD's buffers lies in one bank, and an argument reaches no other.
std::string objection_to_banks(const Variant &variant, const CtrlPrototype &prototype,
                               const backend::Launch &launch) {
    for (const ComputeUnit &unit :
         variant.program->binary.image.find(variant.record.entry)->units) {
        std::map<const backend::Buffer *, int> banks;
        std::size_t argument = 0;
        for (int i = 0; i < prototype.parameter_count; i++, argument++) {
            const backend::Buffer *buffer = launch.buffers[i];
            if (!buffer)
                continue;
            const int bank = unit.banks.at(argument);
            if (banks.emplace(buffer, bank).first->second != bank)
                return fmt::format("'{}' shares its tile with an argument that is wired to another "
                                   "memory bank",
                                   prototype.parameters[i].name);
            argument += variant.native ? 0 : 1;
        }
    }
    return {};
}

bool needs_substitute(const Variant &variant, const Buffer &buffer, int parameter, bool ragged,
                      CtrlRole role) {
    constexpr std::uintptr_t widest_vector = 128;
    if (!buffer.is_lent())
        return false;
    if (variant.native)
        return reinterpret_cast<std::uintptr_t>(buffer.address()) % widest_vector != 0;
    return ragged && role != CTRL_ROLE_IN &&
           std::ranges::count(variant.record.parameters[parameter].fields, Field::sink) > 0;
}

// Parameters that share a buffer share its substitute.
std::vector<Invocation::Substitution>
substitutions_for(const backend::Host &host, const Variant &variant, const CtrlPrototype &prototype,
                  const backend::Launch &launch, bool ragged) {
    const opencl::Footprint footprint(host, prototype);
    std::vector<Invocation::Substitution> all;
    for (int i = 0; i < prototype.parameter_count; i++) {
        if (!launch.buffers[i])
            continue;
        Buffer &buffer = Buffer::of(*launch.buffers[i]);
        if (!needs_substitute(variant, buffer, i, ragged, prototype.parameters[i].role) ||
            std::ranges::count(all, &buffer, &Invocation::Substitution::original) > 0)
            continue;
        Invocation::Substitution one{&buffer, {}, {}};
        for (int user = 0; user < prototype.parameter_count; user++)
            if (launch.buffers[user] == &buffer) {
                std::ranges::copy(footprint.of(launch, user, false), std::back_inserter(one.read));
                std::ranges::copy(footprint.of(launch, user, true),
                                  std::back_inserter(one.written));
            }
        all.push_back(std::move(one));
    }
    return all;
}

bool has_part(std::string_view pin, std::string_view part) {
    return boost::istarts_with(part, pin, std::locale::classic()) &&
           (part.size() == pin.size() || part[pin.size()] == '-');
}

} // namespace

std::string Variant::objection(const CtrlPrototype &prototype,
                               const backend::Launch &launch) const {
    if (launch.block && !record.blocks)
        return "it cannot run a part of its thread space";
    const Grid grid(*this, prototype, launch);
    std::string text = objection_to_grid(*this, prototype, launch.threads, grid);
    for (int i = 0; text.empty() && i < prototype.parameter_count; i++)
        if (launch.buffers[i])
            text = objection_to_tile(*this, {prototype, launch, i}, grid.ragged());
    return text.empty() ? objection_to_banks(*this, prototype, launch) : text;
}

std::optional<Axes> Variant::block_step(const CtrlPrototype &prototype,
                                        const Ctrl_Thread &space) const {
    if (!record.blocks)
        return {};
    const Grid grid(*this, prototype, {space, nullptr, {}});
    if (grid.task || std::ranges::min(grid.group) < 1 || (record.generic && !record.exact))
        return Axes{1, 1, 1};
    return mirrored(grid.group, grid.rank);
}

Invocation Variant::invoke(const backend::Host &host, const CtrlPrototype &prototype,
                           const backend::Launch &launch, cl_uint run) const {
    const Grid grid(*this, prototype, launch);
    Invocation result{&record, {}, range_of(grid.padded()), {}, {}, run};
    result.substitutions = substitutions_for(host, *this, prototype, launch, grid.ragged());
    if (!grid.task && launch.block)
        result.offset = range_of(grid.begin);
    if (grid.task)
        result.global = result.local = cl::NDRange(1);
    else if (grid.group != Axes{})
        result.local = range_of(grid.group);

    const auto add_struct = [&](const std::vector<Field> &fields, const auto &value_of) {
        auto &bytes = result.arguments.emplace_back().value;
        for (const Field field : fields) {
            const std::int64_t value = value_of(field);
            const auto *low = reinterpret_cast<const std::byte *>(&value);
            bytes.insert(bytes.end(), low, low + record.field_size());
        }
    };
    for (int i = 0; i < prototype.parameter_count; i++) {
        const CtrlParameter &parameter = prototype.parameters[i];
        if (parameter.role == CTRL_ROLE_INVAL) {
            const std::byte *value = launch.arguments + parameter.offset;
            result.arguments.emplace_back().value.assign(value, value + parameter.type.size);
            continue;
        }
        const TileArgument tile(prototype, launch, i);
        result.arguments.push_back({{},
                                    &tile.buffer,
                                    native ? static_cast<std::size_t>(tile.byte_offset) : 0,
                                    record.parameters[i].bank});
        if (!native)
            add_struct(record.parameters[i].fields, [&](Field field) { return tile.field(field); });
    }
    if (!record.space.empty()) {
        // In the order of the fields.
        const std::array<Axes, 5> values{common::extents_of(launch.threads), grid.end,
                                         common::extents_of(launch.bounds().begin),
                                         common::extents_of(launch.bounds().end), Axes{run}};
        add_struct(record.space, [&](Field field) {
            const int number = static_cast<int>(field) - static_cast<int>(Field::count0);
            return values.at(number / 3)[number % 3];
        });
    }
    return result;
}

bool Variant::answers_to(std::string_view pin) const {
    const Pipeline &pipeline = record.pipeline;
    const auto [x, y, z] = pipeline.group;
    const std::array<std::string, 4> parts{
        pipeline.task ? "TASK" : "NDRANGE",
        pipeline.has_group() ? fmt::format("SIMD-{}-{}x{}x{}", pipeline.lanes, x, y, z) : "SIMD-1",
        fmt::format("CU-{}", pipeline.units), native ? "Ref" : "Ctrl"};
    std::vector<std::string> wanted;
    boost::split(wanted, pin, boost::is_any_of("_"));
    return pin == program->name || std::ranges::all_of(wanted, [&](const std::string &one) {
               return std::ranges::any_of(
                   parts, [&](const std::string &part) { return has_part(one, part); });
           });
}

} // namespace ctrl::fpga
