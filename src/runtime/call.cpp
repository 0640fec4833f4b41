#include "runtime/call.hpp"

#include "scheduling/inheritance.hpp"
#include "scheduling/priorities.hpp"
#include "trace/hooks.hpp"

namespace ctrl {
namespace {

// A copy within a device takes a few microseconds up to this size.
constexpr std::size_t largest_fork = std::size_t{16} << 20;

// The host if it holds the data. Otherwise a live device, and best one that `target` reaches.
Image &choose_source(Storage &storage, MemorySet holders, const Image &target) {
    Image *best = nullptr;
    int best_score = -1;
    storage.for_each_current([&](Image &image) {
        if (!(holders & only(image.memory)))
            return;
        const int score = !image.device                                            ? 3
                          : image.device->lost()                                   ? 0
                          : target.device && target.device->reaches(*image.device) ? 2
                                                                                   : 1;
        if (score > best_score) {
            best = &image;
            best_score = score;
        }
    });
    return *best;
}

} // namespace

void Call::summarise(Image &image) {
    const Box &whole = image.storage.geometry.whole();
    const auto join = [&](bool readers_too, const Ticket &earlier) {
        Request &request = begin_own(Request::Kind::join);
        const Ticket ticket = request.ticket();
        runtime.found.add(earlier);
        image.tracker.conflicts(whole, readers_too, runtime.found);
        submit(request, runtime.workers);
        return ticket;
    };
    const Ticket after_writers = join(false, {});
    image.tracker.summarise(whole, after_writers, join(true, after_writers));
}

// Leaves the users in `runtime.found`.
bool Call::in_use(Image &image) {
    runtime.found.restart(nullptr);
    image.tracker.conflicts(image.storage.geometry.whole(), true, runtime.found);
    return !runtime.found.distinct().empty();
}

Image &Call::rename_if_busy(Image &image) {
    if (!in_use(image))
        return image;
    return image.storage.rename(image, image.device ? *image.device : runtime.registry.cpu());
}

bool Call::fork(Image &image) {
    const Geometry &geometry = image.storage.geometry;
    if (geometry.bytes() > largest_fork || !in_use(image))
        return false;
    const auto copies_out = [&](const Node *node) {
        const auto &request = static_cast<const Request &>(*node);
        return request.kind == Request::Kind::copy && request.source == &image;
    };
    if (std::ranges::none_of(runtime.found.distinct(), copies_out) ||
        !image.device->reaches(*image.device))
        return false;
    Image &twin = image.storage.rename(image, *image.device);
    if (&twin != &image)
        copy(geometry.whole(), image, twin);
    return &twin != &image;
}

void Call::return_home(Storage &storage, Storage::TwinUsers from_now) {
    Image &twin = storage.host_image();
    storage.return_home(from_now);
    if (&twin != &storage.home() && !storage.coherence.surely_holds_nothing(host_memory))
        copy(storage.geometry.whole(), twin, storage.home());
}

bool Call::fetch_missing(const Operand &operand, Image &current, bool may_rename) {
    Storage &storage = operand.storage();
    const std::vector<Missing> all = storage.coherence.missing(current.memory, operand.box());
    const bool replaced = all.size() == 1 && all[0].box == storage.geometry.whole();
    Image &image = may_rename && replaced && all[0].holders ? rename_if_busy(current) : current;
    for (const Missing &missing : all) {
        if (!missing.holders) {
            zero(missing.box, image);
        } else if (Image &source = choose_source(storage, missing.holders, image);
                   source.device && image.device && !image.device->reaches(*source.device)) {
            copy(missing.box, source, storage.host_image());
            copy(missing.box, storage.host_image(), image);
        } else {
            copy(missing.box, source, image);
        }
    }
    if (!operand.part)
        storage.coherence.fetched_everything(image.memory);
    return &image != &current;
}

void Call::forward(std::span<const TaskOperand> operands) {
    for (const TaskOperand &operand : operands) {
        Storage &storage = operand.storage();
        const MemoryId memory = operand.image->memory;
        if (!operand.part)
            storage.route.read(memory);
        const auto next = operand.write ? storage.route.written(memory) : std::nullopt;
        Image *image = next && !operand.part ? storage.find_image(*next) : nullptr;
        if (image && harmless(*operand.image, *image))
            copy(operand.box(), *operand.image, *image, Asked::no);
    }
}

// Whether a copy that nobody has asked for may be made. It must not outlive the user's memory or
// the drivers, nor wait for other work, since the controller's next wait would wait for it.
bool Call::harmless(const Image &from, Image &to) {
    return !to.storage.wrapped() && !runtime.exiting && !(from.device && to.device) &&
           !(to.device && to.device->lost()) && !in_use(to);
}

void Call::copy(const Box &box, Image &from, Image &to, Asked asked) {
    transfer(from, box, to, box, asked);
    if (from.memory != to.memory)
        to.storage.coherence.fetched(to.memory, box);
}

void Call::transfer(Image &from, const Box &from_box, Image &to, const Box &to_box, Asked asked) {
    relieve(from);
    relieve(to);
    Request &request = begin(Request::Kind::copy);
    if (asked == Asked::no)
        request.log = nullptr;
    request.source = &from;
    request.target = &to;
    request.source_box = from_box;
    request.box = to_box;
    from.tracker.access(from_box, from_box == from.storage.geometry.whole(), false,
                        request.ticket(), runtime.found);
    to.tracker.access(to_box, to_box == to.storage.geometry.whole(), true, request.ticket(),
                      runtime.found);
    if (from.memory == to.memory)
        return submit(request, to.device ? to.device->thread()->upload_lane() : runtime.workers);

    const std::size_t bytes = to.storage.geometry.bytes_of(to_box);
    if (to.device) {
        (from.device ? to.device->traffic.from_peers : to.device->traffic.uploaded) += bytes;
        submit(request, to.device->thread()->upload_lane());
    } else {
        from.device->traffic.downloaded += bytes;
        submit(request, download_lane(*from.device, request));
    }
}

// A synchronous program has nothing to overlap with the kernel that writes the data, and in that
// kernel's lane the download follows without a turn of the host's.
Executor &Call::download_lane(Device &device, Request &request) {
    const std::span<Node *const> before = runtime.found.distinct();
    const bool trails = controller.synchronous && device.info.mixes_downloads &&
                        before.size() == 1 &&
                        static_cast<const Request *>(before.front())->kernel();
    return trails ? compute_lane(device, request) : device.thread()->download_lane();
}

void Call::zero(const Box &box, Image &image) {
    relieve(image);
    Request &request = begin(Request::Kind::zero);
    request.target = &image;
    request.box = box;
    image.tracker.access(box, box == image.storage.geometry.whole(), true, request.ticket(),
                         runtime.found);
    image.storage.coherence.fetched(image.memory, box);
    submit(request, image.device ? compute_lane(*image.device, request) : runtime.workers);
}

[[gnu::noinline]] void Call::note_wrap(TileSlot &slot) {
    controller.wraps.insert(&slot);
}

Request &Call::begin(Request::Kind kind) {
    Request &request = controller.queue.add(kind, site);
    request.set_priority(Priorities::of_call(controller.priority));
    runtime.found.restart(&request);
    return request;
}

Request &Call::begin_own(Request::Kind kind) {
    runtime.own.queue.sweep_if_due();
    Request &request = runtime.own.queue.add(kind, site);
    // A join is only as urgent as what waits for it.
    request.set_priority(Priorities::in_use() && kind == Request::Kind::join ? Priorities::lowest
                                                                             : 0);
    runtime.found.restart(&request);
    return request;
}

Executor &Call::compute_lane(Device &device, Request &request) {
    if (!device.thread())
        return runtime.workers;
    return device.thread()->compute_lane(request, runtime.found.distinct());
}

bool Call::link(Request &request, Executor &executor) {
    const std::span<Node *const> predecessors = runtime.found.distinct();
    for (Node *node : predecessors)
        if (auto &before = static_cast<Request &>(*node); before.log && before.log == request.log)
            before.awaited = true;
    request.remember(predecessors);
    if (Priorities::in_use() && request.kind != Request::Kind::release)
        pass_priority_back(request);
    if (trace::on())
        trace::issued(request, runtime.found);
    return request.link_after(predecessors, executor);
}

void Call::submit(Request &request, Executor &executor) {
    if (link(request, executor))
        dispatch(request, executor);
}

void Call::dispatch(Request &request, Executor &executor) {
    const DeviceThread *thread = may_drive_ ? controller.device.thread() : nullptr;
    if (thread && thread->lets_callers_drive(executor))
        kept_.push(request);
    else
        executor.push(request);
}

void Call::await(Waiter &waiter) {
    const std::uint64_t last = runtime.requests.serial();
    lock.unlock();
    if (!kept_.empty())
        controller.device.thread()->drive(kept_, last, waiter.ready);
    waiter.ready.wait(spin_time());
}

// Waking a thread takes tens of microseconds, but spinning must not take a core that computes.
Duration Call::spin_time() const {
    using namespace std::chrono_literals;
    const Device &device = controller.device;
    const bool cores_rest =
        device.memory != host_memory || (controller.synchronous && !device.thread());
    return cores_rest && runtime.workers.has_spare_cores() ? 1ms : 50us;
}

void Call::wait_for_found() {
    const trace::Stall stall(runtime.found, site);
    Waiter waiter;
    if (Node node; !node.link_after(runtime.found.distinct(), waiter)) {
        await(waiter);
        lock.lock();
    }
}

bool Call::wait_for_found(Duration limit) {
    const trace::Stall stall(runtime.found, site);
    push_kept();
    return wait_at_most(runtime.found, lock, spin_time(), limit);
}

void Call::wait_for(const Ticket &ticket) {
    runtime.found.restart(nullptr);
    runtime.found.add(ticket);
    wait_for_found();
}

void Call::wait_for_queue() {
    runtime.found.restart(nullptr);
    controller.queue.find_last(runtime.found);
    wait_for_found();
    controller.queue.sweep();
}

void Call::finish_if_synchronous() {
    if (!controller.synchronous)
        return;
    wait_for_queue();
    surface_failures();
}

void Call::surface_failures() {
    if (controller.queue.failures.any_due())
        controller.queue.failures.surface_all(runtime.requests.serial());
}

} // namespace ctrl
