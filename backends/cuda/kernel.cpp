#include "cuda/kernel.hpp"

#include "cuda/device/space.h"

namespace ctrl::cuda {
namespace {

void point_to_arguments(KernelCall &call, std::span<const CtrlParameter> parameters,
                        const backend::Launch &launch) {
    const CtrlSpace &space = call.space;
    auto next = call.arguments.begin();
    *next++ = &space;
    for (const CtrlParameter &parameter : parameters) {
        const std::byte *const argument = launch.arguments + parameter.offset;
        if (parameter.role == CTRL_ROLE_INVAL) {
            *next++ = argument;
            continue;
        }
        // A read that is clamped into an empty tile needs an element to land on.
        if (space.sink != 0 && common::is_empty(launch.tile(parameter).view))
            *next++ = &space.sink;
        else
            *next++ = argument + offsetof(CtrlTile, data);
        *next++ = argument + offsetof(CtrlTile, view);
    }
}

} // namespace

Kernel::Kernel(const Context &context, const CtrlPrototype &prototype,
               const CtrlImplementation &implementation)
    : context_(context), source_(prototype, implementation) {
    compiled(source_.likely_variant());
}

const Kernel::Compiled &Kernel::compiled(const Variant &variant) {
    std::unique_ptr<Compiled> &slot = variants_[variant.index()];
    if (!slot) {
        auto made = std::make_unique<Compiled>(Compiled{Module(context_, source_.text(variant))});
        made->main = made->module.function(source_.entry_name(Entry::main));
        if (source_.cooperative())
            made->ragged = made->module.function(source_.entry_name(Entry::ragged));
        if (source_.reductions() > 0)
            made->results = made->module.function(source_.entry_name(Entry::results));
        slot = std::move(made);
    }
    return *slot;
}

void Kernel::launch(const backend::Launch &launch, Launcher &launcher, Scratch &scratch) {
    const Geometry geometry = source_.geometry_for(launch.threads);
    const Compiled &code = compiled(source_.variant_for(launch, geometry.rank()));
    const bool ragged = source_.cooperative() && geometry.ragged();

    const CtrlIndex &count = launch.threads.count;
    CtrlSpace space{{count.x, count.y, count.z}, {}, geometry.span(), 0, 0, geometry.blocks(), 0};
    if (ragged || code.results) {
        // The sink comes last, so that a pointer that overruns it cannot reach the partial results.
        constexpr std::int64_t alignment = 256;
        const std::size_t partials =
            alignment * common::divide_up(
                            space.blocks * source_.reductions() * sizeof(std::uint64_t), alignment);
        const std::size_t sink =
            ragged ? common::sink_size(source_.parameters(), launch, source_.takes_addresses()) : 0;
        space.partials = scratch.reserve(partials + sink);
        space.sink = ragged ? space.partials + partials : 0;
    }

    const auto enqueue = [&](CUfunction function, const Axes &grid, const Axes &block) {
        KernelCall &call = launcher.add(function, grid, block);
        call.space = space;
        point_to_arguments(call, source_.parameters(), launch);
    };
    geometry.for_each_grid([&](const Extents &first_group, const Axes &grid) {
        std::copy(first_group.begin(), first_group.end(), space.first_group);
        enqueue(ragged ? code.ragged : code.main, grid, geometry.block());
        space.first_block += std::int64_t{grid[0]} * grid[1] * grid[2];
    });
    if (code.results)
        enqueue(code.results, {1, 1, 1}, {finish_threads, 1, 1});
}

} // namespace ctrl::cuda
