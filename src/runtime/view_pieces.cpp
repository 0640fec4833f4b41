#include "runtime/view_pieces.hpp"

#include "runtime/eviction.hpp"
#include "support/divide_up.hpp"

namespace ctrl {
namespace {

// Longer than a slice, since a library is less efficient on thin pieces.
constexpr float piece_ns = 4'000'000;
constexpr std::int64_t least_threads = 1 << 16, first_pieces = 8, most_view_pieces = 256;

std::int64_t pieces_for(const Pace &pace, std::int64_t threads) {
    if (!pace.sampled())
        return first_pieces;
    return static_cast<std::int64_t>(std::clamp<float>(
        static_cast<float>(threads) * pace.nanoseconds_a_thread() / piece_ns, 1, most_view_pieces));
}

} // namespace

bool issue_in_view_pieces(Call &call, const LaunchCall &launch, Device &device,
                          const Routine &routine) {
    const std::int64_t threads = threads_in(launch.space()), rows = launch.threads.count.x;
    if (!launch.prototype.access || threads < least_threads)
        return false;
    Share share = share_of(device, routine, launch, launch.space());
    if (!share.cutting.by_views)
        return false;
    share.pace = &routine.pace;
    const std::int64_t size = divide_up(rows, pieces_for(routine.pace, threads));

    for (;;) {
        CutLaunch cut(call, launch);
        // Partial results would round differently, and a rim would be saved around every piece. A
        // launch that must stream is in pieces anyway.
        if (!cut.separable(0, share.cutting) || !cut.footprint().reductions().empty() ||
            cut.has_rims(share))
            return false;
        const auto storages = storages_of(cut.operands());
        if (!could_fit(device, span_of(storages)))
            return false;
        if (!cut.seat({&share, 1}, most_view_pieces))
            continue;
        for (Share piece = share; piece.block.begin.x < rows; piece.block.begin.x += size) {
            piece.block.end.x = std::min(piece.block.begin.x + size, rows);
            cut.issue({&piece, 1});
        }
        cut.finish();
        return true;
    }
}

} // namespace ctrl
