#include "cuda/kernel.hpp"

#include "cuda/device/space.h"
#include "support/divide_up.hpp"

namespace ctrl::cuda {
namespace {

void point_to_arguments(KernelCall &call, const KernelSource &source,
                        const backend::Launch &launch) {
    auto next = call.arguments.begin();
    *next++ = &call.space;
    for (std::size_t i = 0; i < source.parameters().size(); i++) {
        const CtrlParameter &parameter = source.parameters()[i];
        const std::byte *const argument = launch.arguments + parameter.offset;
        if (parameter.role == CTRL_ROLE_INVAL) {
            *next++ = argument;
            continue;
        }
        const void *&data = *next++;
        data = argument + offsetof(CtrlTile, data);
        *next++ = argument + offsetof(CtrlTile, view);
        if (!source.cooperative())
            continue;
        const auto held =
            common::held_in(*launch.buffers[i], launch.tile(parameter), parameter.type.size);
        // A read that is clamped into an empty tile needs an element to land on.
        if (!held && call.space.sink != 0)
            data = &call.space.sink;
        call.held[i] = held ? CtrlHeld{held->first, held->last} : CtrlHeld{};
        *next++ = &call.held[i];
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
    const Geometry geometry = source_.geometry_for(launch);
    const Compiled &code = compiled(source_.variant_for(launch, geometry.rank()));
    const bool ragged = source_.cooperative() && geometry.ragged();

    CtrlSpace space{};
    std::ranges::copy(common::extents_of(launch.threads), space.count);
    std::ranges::copy(common::extents_of(launch.bounds().end), space.end);
    space.span = geometry.span();
    space.blocks = geometry.blocks();
    if (ragged || code.results) {
        // The sink comes last, so that a pointer that overruns it cannot reach the partial results.
        constexpr std::int64_t alignment = 256;
        const std::size_t partials =
            round_up(space.blocks * source_.reductions() * sizeof(std::uint64_t), alignment);
        const std::size_t sink =
            ragged ? common::sink_size(source_.parameters(), launch, source_.takes_addresses()) : 0;
        space.partials = scratch.reserve(partials + sink);
        space.sink = ragged ? space.partials + partials : 0;
    }

    const auto enqueue = [&](CUfunction function, const Axes &grid, const Axes &block) {
        KernelCall &call = launcher.add(function, grid, block);
        call.space = space;
        point_to_arguments(call, source_, launch);
    };
    geometry.for_each_grid([&](const common::Grid &grid) {
        std::ranges::copy(grid.first_thread, space.first_thread);
        enqueue(ragged ? code.ragged : code.main, grid.blocks, geometry.block());
        space.first_block += grid.size();
    });
    if (code.results)
        enqueue(code.results, {1, 1, 1}, {finish_threads, 1, 1});
}

} // namespace ctrl::cuda
