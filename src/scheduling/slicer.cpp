#include "scheduling/slicer.hpp"

#include "support/parameters.hpp"

#include <algorithm>

namespace ctrl {
namespace {

constexpr float slice_ns = 2'000'000;
constexpr std::array dimensions{&CtrlIndex::x, &CtrlIndex::y, &CtrlIndex::z};

// Twice what a GPU's multiprocessor holds at once, and a few work-groups for a core.
constexpr std::int64_t threads_a_multiprocessor = 4096, threads_a_core = 1024;

// The slices of a reduction would each replace its result.
bool may_be_sliced(const Request &request) {
    return request.kernel() && !request.routine->stateful() && !reduces(*request.prototype);
}

// The next block of about `wanted` threads, in index order, whose edges are multiples of `step` or
// those of `bounds`. It begins at `next`, which then moves past it.
backend::Block next_slice(const backend::Block &bounds, const CtrlIndex &step, std::int64_t wanted,
                          CtrlIndex &next) {
    backend::Block slice{next, bounds.end};
    const auto grow = [&](std::size_t dim, std::int64_t steps) {
        const auto d = dimensions[dim];
        slice.end.*d = std::min(bounds.end.*d, (next.*d / step.*d + steps) * step.*d);
    };
    // It takes whole layers of the outermost dimension whose layers are thin enough and untouched.
    std::size_t dim = 0;
    for (;; dim++) {
        grow(dim, 1);
        const bool untouched = std::all_of(dimensions.begin() + dim + 1, dimensions.end(),
                                           [&](auto d) { return next.*d == bounds.begin.*d; });
        if (dim == 2 || (untouched && threads_in(slice) <= wanted))
            break;
    }
    grow(dim, std::max<std::int64_t>(wanted / threads_in(slice), 1));

    for (; dim > 0 && slice.end.*dimensions[dim] == bounds.end.*dimensions[dim]; dim--)
        next.*dimensions[dim] = bounds.begin.*dimensions[dim];
    next.*dimensions[dim] = slice.end.*dimensions[dim];
    return slice;
}

} // namespace

Slicer::Slicer(const backend::DeviceInfo &device)
    : least_threads_(std::max(device.units, 1) * (device.shares_host_memory || device.emulator
                                                      ? threads_a_core
                                                      : threads_a_multiprocessor)) {}

// A launch whose cost is not known yet goes in the least slices until one of them has ended.
Slicer::Slice Slicer::next(const Request &request) {
    if (request.kind != Request::Kind::task || request.thread_count() < 2 * least_threads_ ||
        !may_be_sliced(request))
        return {};
    const backend::Launch launch = request.launch();
    CostModel &costs = costs_.try_emplace(request.routine, *request.prototype).first->second;
    Slice slice{.costs = &costs,
                .which = costs.case_of(launch.arguments),
                .threads = request.thread_count()};
    const std::optional<float> cost = costs.cost(slice.which);
    const auto wanted = std::max(
        least_threads_, static_cast<std::int64_t>(cost ? std::min(slice_ns / *cost, 0x1p60F) : 0));
    slice.first = !cursors_.contains(&request);
    if (slice.first && slice.threads < 2 * wanted)
        return slice;
    const std::optional<CtrlIndex> step = request.kernel()->block_step(request.threads);
    if (!step)
        return {};

    const backend::Block bounds = launch.bounds();
    CtrlIndex &cursor = cursors_.try_emplace(&request, bounds.begin).first->second;
    slice.block = next_slice(bounds, *step, std::min(wanted, slice.threads), cursor);
    slice.threads = threads_in(*slice.block);
    slice.last = cursor.x == bounds.end.x;
    if (slice.last)
        cursors_.erase(&request);
    // The end of a row may be too small to tell the cost.
    if (2 * slice.threads < least_threads_)
        slice.costs = nullptr;
    return slice;
}

} // namespace ctrl
