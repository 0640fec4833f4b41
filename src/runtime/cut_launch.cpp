// The requests of a cut launch. cut_seating.cpp has the steps before them.
#include "runtime/cut_launch.hpp"

#include "runtime/partials.hpp"

namespace ctrl {
namespace {

using Tile = Footprint::Tile;

TaskOperand operand_of(const Tile &tile, const Holder &holder, const Box &box, bool write) {
    TaskOperand operand(holder.select(box, tile.parameter.type.size), tile.parameter);
    operand.write = write;
    return operand;
}

// Between the images of two tiles.
void transfer(Call &call, const Operand &from, Device &source, const Operand &to, Device &target) {
    if (to.box().elements() > 0)
        call.transfer(from.storage().image_on(source), from.box(), to.storage().image_on(target),
                      to.box());
}

Extents firsts_of(const Box &box) {
    Extents first;
    std::ranges::transform(box.range, first.begin(), &Range::first);
    return first;
}

// Views of the whole space are the tiles themselves.
Cutting cutting_for(const Share &share, const Block &block, const Ctrl_Thread &threads) {
    Cutting cutting = share.cutting;
    cutting.by_views &= extents_of(block) != axes_of(threads.count);
    return cutting;
}

Cutting cutting_of(const Routine &routine, const LaunchCall &launch) {
    const backend::Kernel *kernel = routine.kernel.get();
    if (routine.stateful())
        return {};
    if (const auto step = kernel ? kernel->block_step(launch.threads) : std::nullopt)
        return {axes_of(*step)};
    if (launch.prototype.access && (!kernel || routine.implementation.kind == CTRL_KIND_FPGA))
        return {{1, 1, 1}, true};
    return {};
}

} // namespace

Share share_of(Device &device, const Routine &best, const LaunchCall &launch, const Block &block) {
    const auto suits = [&](const Cutting &cutting) {
        if (!cutting.by_views || extents_of(block) == axes_of(launch.threads.count))
            return cutting.allows(block, launch.threads);
        const Footprint footprint(launch);
        for (int d = 0; d < 3; d++)
            if (extents_of(block)[d] < axes_of(launch.threads.count)[d] &&
                !footprint.separable(d, cutting))
                return false;
        return true;
    };
    for (const Routine *routine = &best; routine;
         routine = device.routine_after(*routine, launch.prototype))
        if (const Cutting cutting = cutting_of(*routine, launch);
            threads_in(block) == 0 || suits(cutting))
            return {&device, routine, cutting, block};
    raise(CTRL_ERROR_NO_KERNEL,
          "none of its implementations for {} can run the threads from ({}, {}, {}) up to ({}, {}, "
          "{}): add a GENERIC one, declare CTRL_KERNEL_ACCESS, or keep to multiples of its "
          "work-group",
          device.name, block.begin.x, block.begin.y, block.begin.z, block.end.x, block.end.y,
          block.end.z);
}

CutLaunch::Windows *CutLaunch::windows_of(const Share &share, std::size_t tile) {
    Seat &seat = seats_.at(share.device);
    Windows *windows = seat.tiling ? &seat.windows[footprint_.tiles()[tile].first_alike] : nullptr;
    return windows && !windows->tiles.empty() ? windows : nullptr;
}

std::vector<Holder> CutLaunch::given() const {
    std::vector<Holder> holders;
    for (const Tile &tile : footprint_.tiles())
        holders.push_back(tile.given);
    return holders;
}

// Every share is fetched before any is written, so that none waits for another's halo.
std::vector<Ticket> CutLaunch::issue(std::span<const Share> shares) {
    std::vector<Ticket> tickets(shares.size());
    const auto for_each_share = [&](auto &&step) {
        // The CPU comes last, since its piece would hold up what the workers do for the others.
        for (const bool threaded : {true, false})
            for (const Share &share : shares)
                if (threads_in(share.block) > 0 && (share.device->thread() != nullptr) == threaded)
                    step(share);
    };
    commit([&] {
        for_each_share([&](const Share &share) { fetch(share); });
        for_each_share([&](const Share &share) { claim(share); });
        for_each_share([&](const Share &share) {
            const std::optional<Tiling> &tiling = seats_.at(share.device).tiling;
            for (std::int64_t i = 0; tiling && i < tiling->pieces(); i++)
                run_streamed(share, tiling->piece(i));
            if (!tiling)
                run_resident(share);
            tickets[&share - shares.data()] = last_;
        });
    });
    return tickets;
}

void CutLaunch::note_places(std::span<const Share> shares) const {
    for (std::size_t i = 0; i < footprint_.tiles().size(); i++) {
        const Tile &tile = footprint_.tiles()[i];
        auto &places = storage_of(tile.given.tile).stay.places;
        places.clear();
        for (const Share &share : shares)
            if (const Box box = footprint_.touched(i, share.block, share.cutting);
                threads_in(share.block) > 0)
                places.push_back({share.device, operand_of(tile, tile.given, box, false).box()});
    }
}

// Windows are filled from the host's image.
void CutLaunch::fetch(const Share &share) {
    for (std::size_t i = 0; i < footprint_.tiles().size(); i++) {
        const Tile &tile = footprint_.tiles()[i];
        std::vector operands{
            operand_of(tile, tile.given, footprint_.touched(i, share.block, share.cutting), false)};
        Windows *windows = windows_of(share, i);
        Storage &storage = operands[0].storage();
        if (windows && (windows->zeros = storage.coherence.reads_as_zeros(operands[0].box())))
            continue;
        Task task(call_, launch_.prototype, *share.routine,
                  windows ? call_.runtime.registry.cpu() : *share.device, operands);
        task.bind();
        task.fetch(false);
    }
}

void CutLaunch::claim(const Share &share) {
    for (std::size_t i = 0; i < footprint_.tiles().size(); i++) {
        const Tile &tile = footprint_.tiles()[i];
        const Box box = tile.reach.of(share.block, true);
        if (const Operand kept = operand_of(tile, tile.given, box, true); tile.written())
            kept.storage().coherence.written(
                windows_of(share, i) ? host_memory : share.device->memory, kept.box());
    }
}

bool CutLaunch::has_rims(const Share &share) const {
    Block row = share.block;
    row.end.x = row.begin.x + 1;
    return extents_of(footprint_.widened(row, share.cutting)) != extents_of(row);
}

void CutLaunch::reserve_rims(const Share &share) {
    const Block widened = footprint_.widened(share.block, share.cutting);
    for (const Tile &tile : footprint_.tiles()) {
        if (!tile.written())
            continue;
        for (const Box &box :
             difference(tile.reach.of(widened, true), tile.reach.of(share.block, true))) {
            const CtrlTile copy =
                scratch_.borrow(&call_.runtime.registry.cpu(), tile.given.tile.view.rank,
                                box.counts(), tile.parameter.type.size, Tiling::most_windows);
            seats_.at(share.device)
                .rims.emplace_back(operand_of(tile, tile.given, box, false), Operand(copy, true));
        }
    }
}

// Where the device's copy of a rim matters, it is saved before and put back after.
void CutLaunch::run_resident(const Share &share) {
    Device &device = *share.device, &cpu = call_.runtime.registry.cpu();
    auto &saved = seats_.at(share.device).rims;
    std::erase_if(saved, [&](const auto &pair) {
        return !pair.first.storage().coherence.holds_any(device.memory, pair.first.box());
    });
    for (const auto &[rim, copy] : saved)
        transfer(call_, rim, device, copy, cpu);
    run(share, share.block, given());
    for (const auto &[rim, copy] : saved)
        transfer(call_, copy, cpu, rim, device);
}

void CutLaunch::run_streamed(const Share &share, const Block &piece) {
    Device &device = *share.device, &cpu = call_.runtime.registry.cpu();
    const std::span<const Tile> tiles = footprint_.tiles();
    std::vector<Holder> holders = given();
    for (std::size_t i = 0; i < tiles.size(); i++) {
        Windows *windows = windows_of(share, i);
        if (!windows)
            continue;
        const Box box = footprint_.touched(i, piece, share.cutting);
        const bool stale = std::exchange(windows->content, box) != box;
        windows->turn = (windows->turn + stale) % windows->tiles.size();
        holders[i] = {windows->tiles[windows->turn], firsts_of(box)};
        if (!stale)
            continue;
        const Operand window = operand_of(tiles[i], holders[i], box, true);
        if (windows->zeros)
            call_.zero(window.box(), window.storage().image_on(device));
        else
            transfer(call_, operand_of(tiles[i], tiles[i].given, box, false), cpu, window, device);
    }
    run(share, piece, holders);
    for (std::size_t i = 0; i < tiles.size(); i++) {
        const Box kept = tiles[i].reach.of(piece, true);
        if (tiles[i].written() && windows_of(share, i))
            transfer(call_, operand_of(tiles[i], holders[i], kept, false), device,
                     operand_of(tiles[i], tiles[i].given, kept, true), cpu);
    }
}

void CutLaunch::run(const Share &share, const Block &block, std::span<const Holder> holders) {
    const CtrlPrototype &prototype = launch_.prototype;
    const Cutting cutting = cutting_for(share, block, launch_.threads);
    const Block threads = footprint_.widened(block, cutting);
    std::vector arguments(launch_.arguments, launch_.arguments + prototype.arguments_size);
    std::vector<TaskOperand> operands;
    const auto pass = [&](const CtrlParameter &parameter, const CtrlTile &handle) {
        std::memcpy(&arguments[parameter.offset], &handle, sizeof handle);
        for (TaskOperand &operand : operands)
            if (&operand.parameter == &parameter)
                operand.offset = reinterpret_cast<std::uintptr_t>(handle.data) -
                                 reinterpret_cast<std::uintptr_t>(operand.storage().home().address);
    };

    for (std::size_t i = 0; i < holders.size(); i++) {
        const Tile &tile = footprint_.tiles()[i];
        const Holder &holder = holders[i];
        const Box read = intersect(tile.reach.of(threads, false), tile.given.box());
        const Box kept = tile.reach.of(block, true), spoilt = tile.reach.of(threads, true);
        if (!tile.written() || read != kept)
            operands.push_back(operand_of(tile, holder, read, false));
        if (tile.written() && spoilt != kept)
            operands.emplace_back(operand_of(tile, holder, spoilt, true)).rim = true;
        if (tile.written())
            operands.push_back(operand_of(tile, holder, kept, true));
        const std::size_t size = tile.parameter.type.size;
        pass(tile.parameter, cutting.by_views
                                 ? holder.select(footprint_.view_for(tile, threads), size)
                                 : holder.as_whole(tile.extents, size));
    }
    const std::vector<CtrlTile> &results = seats_.at(share.device).results;
    const auto element = [&](const CtrlTile &row, std::size_t reduction) {
        if (sole_)
            return row;
        const std::int64_t at = pieces_ % row.view.card[0];
        return select(row, hitShape((at, at)), footprint_.reductions()[reduction]->type.size);
    };
    for (std::size_t i = 0; i < results.size(); i++) {
        operands.emplace_back(element(results[i], i), *footprint_.reductions()[i]);
        pass(*footprint_.reductions()[i], element(results[i], i));
    }

    Ctrl_Thread space = launch_.threads;
    if (cutting.by_views)
        space.count = block_of({}, extents_of(threads)).end;
    Task task(call_, prototype, *share.routine, *share.device, operands);
    task.bind();
    if (sole_ && !results.empty())
        task.fetch(false);
    Request &request = task.record(space, arguments.data());
    request.become_piece(extents_of(threads) == axes_of(space.count) ? std::nullopt
                                                                     : std::optional(block));
    for (const TaskOperand &operand : operands)
        if (!operand.rim)
            request.piece.regions.push_back({operand.write ? operand.parameter.role : CTRL_ROLE_IN,
                                             operand.image, operand.box()});
    request.pace = share.pace;
    last_ = request.ticket();
    call_.submit(request, task.choose_lane(request));

    for (std::size_t i = 0; i < partials_.size(); i++) {
        const Operand partial(element(partials_[i], i), true);
        transfer(call_, {element(results[i], i), false}, *share.device, partial,
                 call_.runtime.registry.cpu());
        partial.storage().coherence.written(host_memory, partial.box());
    }
    pieces_++;
}

void CutLaunch::finish() {
    commit([&] {
        for (const TaskOperand &operand : operands_)
            call_.touch(operand);
        for (std::size_t i = 0; i < partials_.size(); i++) {
            const CtrlParameter &parameter = *footprint_.reductions()[i];
            combine_partials(call_, parameter,
                             select(partials_[i], hitNewShapeSize(pieces_), parameter.type.size),
                             launch_.tile(parameter));
        }
    });
    scratch_.give_back();
    call_.finish_if_synchronous();
}

Ticket issue_share(Call &call, const LaunchCall &launch, const Share &share) {
    for (;;) {
        CutLaunch cut(call, launch);
        if (!cut.seat({&share, 1}))
            continue;
        const Ticket ticket = cut.issue({&share, 1}).front();
        cut.finish();
        return ticket;
    }
}

} // namespace ctrl
