#include "streams/stream.hpp"

#include "host/host_copy.hpp"
#include "runtime/runtime.hpp"
#include "streams/operator_source.hpp"
#include "support/thread.hpp"

#include <ctrl/priority.h>

namespace ctrl::streams {
namespace {

using namespace std::chrono_literals;

constexpr int usual_buffers = 3, most_buffers = 64;
constexpr Duration usual_flush = 5ms;
constexpr std::size_t most_backlog = 64 << 20, block_overhead = 64;
constexpr std::size_t least_lent = 512 << 10; // less is copied sooner than it is waited for
constexpr auto patience = 10s;                // for a consumer to turn up
constexpr Duration long_time = 24h * 365;

Duration duration_of(double seconds) {
    const std::chrono::duration<double> time(seconds);
    return seconds >= 0 && time < long_time ? std::chrono::duration_cast<Duration>(time)
                                            : long_time;
}

Clock::time_point deadline_in(double seconds) {
    return seconds >= 0 ? Clock::now() + duration_of(seconds) : Clock::time_point::max();
}

// It ends with the calling thread.
const std::shared_ptr<void> &this_threads_life() {
    thread_local const std::shared_ptr<void> life = std::make_shared<char>();
    return life;
}

// ThreadSanitizer does not know the call that a steady clock's deadline makes.
std::unique_lock<std::timed_mutex> lock_by(std::timed_mutex &mutex, Clock::time_point deadline) {
    if (deadline == Clock::time_point::max())
        return std::unique_lock(mutex);
    return {mutex, std::chrono::system_clock::now() + (deadline - Clock::now())};
}

std::unique_ptr<Engine> engine_for(const Pipeline &pipeline, const CtrlPipeline &given,
                                   const Controller &controller, int slots) {
    const Device &device = controller.device;
    const Settings settings{device.name,
                            controller.synchronous ? CTRL_POLICY_SYNC : CTRL_POLICY_ASYNC,
                            given.batch, slots, given.seed};
    check_operators(pipeline);
    if (given.transfer == CTRL_TRANSFER_RING)
        return ring_engine(pipeline, settings, device.driver(), device.info.shares_host_memory);
    if (!device.thread())
        return core_engine(pipeline, settings);
    if (std::ranges::count(device.info.kinds, CTRL_KIND_FPGA) > 0)
        return channel_engine(pipeline, settings, device.info.emulator);
    return thread_engine(pipeline, settings, device.info.shares_host_memory);
}

} // namespace

Stream::Stream(const CtrlPipeline &given, PCtrl controller)
    : pipeline_(given, !controller->device.thread()),
      flush_after_(given.flush_seconds == 0 ? usual_flush : duration_of(given.flush_seconds)),
      to_generate_(given.tuples > 0 ? given.tuples : UINT64_MAX), consume_(given.consume),
      context_(given.context), hosted_(controller->hosted), workers_(Runtime::get().workers),
      inlets_(pipeline_.generates() ? 0 : pipeline_.first().replicas) {
    if (given.buffers < 0 || given.buffers > most_buffers)
        raise(CTRL_ERROR_INVALID, "it has {} buffers: give 1 to {}", given.buffers, most_buffers);
    if (given.tuples < 0 || (given.tuples > 0 && !pipeline_.generates()))
        raise(CTRL_ERROR_INVALID, "its `tuples` is {}, which counts those of a Generator",
              given.tuples);
    if (consume_ && pipeline_.last().kind != CTRL_SINK)
        raise(CTRL_ERROR_INVALID, "it has a consumer, and '{}' is no Sink", pipeline_.last().name);
    // Each inlet may sit on an open slot.
    const int slots =
        (given.buffers ? given.buffers : usual_buffers) + std::max<int>(inlets_.size(), 1) - 1;
    engine_ = engine_for(pipeline_, given, *controller, slots);
    ctrl_set_priority({}, engine_->controller(), controller->priority);
    for (int slot = slots; slot-- > 0;)
        free_slots_.push_back(slot);
    for (std::size_t replica = 0; replica < inlets_.size(); replica++)
        inlets_[replica].replica = static_cast<int>(replica);
    thread_ = std::thread([this] {
        own_thread_ = std::this_thread::get_id();
        pthread_setname_np(pthread_self(), "ctrl-stream");
        ignore_process_signals();
        failing([this] { serve(); });
    });
}

Stream::~Stream() {
    halt();
}

void Stream::halt() {
    cancel();
    if (thread_.joinable() && !on_own_thread())
        thread_.join();
}

void Stream::report_at_exit() {
    const Lock lock(mutex_);
    if (!failure_ || reported_)
        return;
    const std::string text = fmt::format("at exit: a stream was not closed: {}", failure_->what());
    if (!hosted_)
        fatal(text.c_str());
    fmt::print(stderr, "libctrl: {}\n", text);
}

template <class Step>
void Stream::failing(const Step &step) {
    try {
        step();
    } catch (...) {
        Lock lock(mutex_);
        if (!stopped_)
            failure_ = current_error("it has failed", CTRL_ERROR_TASK);
        stopped_ = true;
        notify(lock);
    }
}

void Stream::check() {
    if (!stopped_)
        return;
    const Lock lock(mutex_);
    reported_ = true;
    if (failure_)
        throw Error(*failure_);
}

void Stream::notify(Lock &lock) {
    changes_++;
    lock.unlock();
    changed_.notify_all();
}

// False at the deadline, or once the stream has stopped. A thread that would wait for its own pops
// gets an error instead.
template <class Ready>
bool Stream::await(Lock &lock, Deadline deadline, bool needs_pops, const Ready &ready) {
    for (bool spins = true; !stopped_ && !ready(); spins = false) {
        const Clock::time_point now = Clock::now();
        if (needs_pops && now - patience >= stalled_since_ &&
            (popper_.expired() || popper_.lock() == this_threads_life())) {
            // The caller cannot be told how much it has pushed, so the stream cannot go on.
            failure_.emplace(
                CTRL_ERROR_INVALID,
                fmt::format("its Sink holds {} that nothing has popped in {} s, so this would wait "
                            "for ever: "
                            "pop on another thread or between pushes, or give it a consumer",
                            byte_size(backlog_bytes_), patience.count()));
            stopped_ = reported_ = true;
            changes_++;
            changed_.notify_all();
            throw Error(*failure_);
        }
        if (now >= deadline)
            return false;
        const std::uint32_t seen = changes_;
        if (spins && workers_.size() > 2) {
            lock.unlock();
            spin_until([&] { return changes_ != seen; }, std::min<Duration>(100us, deadline - now));
            lock.lock();
        }
        changed_.wait_until(lock,
                            std::min(deadline, now + (needs_pops ? patience / 10 : long_time)),
                            [&] { return changes_ != seen; });
    }
    return !stopped_;
}

// The begin phases come before any push.
void Stream::start() {
    if (started_)
        return;
    const std::lock_guard once(starting_);
    while (!started_) {
        Lock lock(mutex_);
        Batch batch;
        if (entry_ == pipeline_.data_entry || stopped_) {
            started_ = true;
            notify(lock);
        } else if (next_own_batch(batch)) {
            lock.unlock();
            if (const int slot = take_slot(Deadline::max()); slot >= 0)
                submit(slot, batch, {});
        }
    }
}

// -1 if there is none in time.
int Stream::take_slot(Deadline deadline) {
    Lock lock(mutex_);
    if (!await(lock, deadline, true, [&] { return !free_slots_.empty(); }))
        return -1;
    const int slot = free_slots_.back();
    free_slots_.pop_back();
    return slot;
}

void Stream::submit(int slot, const Batch &batch, Clock::time_point entered) {
    const std::lock_guard in_turn(submitting_);
    if (stopped_)
        return;
    failing([&] {
        engine_->submit(slot, batch);
        Lock lock(mutex_);
        flights_.push_back({slot, batch.entry == pipeline_.data_entry ? batch.count : 0, entered});
        notify(lock);
    });
}

void Stream::send(Inlet &inlet) {
    if (inlet.slot < 0)
        return;
    if (inlet.due != Deadline::max()) {
        const Lock lock(mutex_);
        inlet.due = Deadline::max();
    }
    submit(std::exchange(inlet.slot, -1),
           {pipeline_.data_entry, 0, static_cast<std::uint32_t>(std::exchange(inlet.count, 0)),
            inlet.replica},
           inlet.opened);
}

std::int64_t Stream::push(int replica, const std::byte *tuples, std::int64_t count,
                          double seconds) {
    start();
    const Deadline deadline = deadline_in(seconds);
    Inlet &inlet = inlets_[replica];
    const std::unique_lock own = lock_by(inlet.mutex, deadline);
    std::int64_t taken = 0;
    if (own && !stopped_) {
        if (inlet.ended)
            raise(CTRL_ERROR_INVALID, "it has been ended, and takes no more tuples");
        const Type &type = pipeline_.first().in;
        const bool lends = engine_->borrows() && count * type.size >= least_lent &&
                           reinterpret_cast<std::uintptr_t>(tuples) % type.alignment == 0;
        taken =
            lends ? lend(inlet, tuples, count, deadline) : copy_in(inlet, tuples, count, deadline);
    }
    check();
    return stopped_ ? std::int64_t{CTRL_STREAM_ENDED} : taken;
}

std::int64_t Stream::copy_in(Inlet &inlet, const std::byte *tuples, std::int64_t count,
                             Deadline deadline) {
    const std::size_t size = pipeline_.first().in.size;
    std::int64_t taken = 0;
    while (taken < count && !stopped_) {
        if (inlet.slot < 0) {
            if ((taken > 0 && Clock::now() >= deadline) || (inlet.slot = take_slot(deadline)) < 0)
                return taken;
            inlet.opened = Clock::now();
            failing([&] { inlet.tuples = engine_->open(inlet.slot); });
            continue;
        }
        const std::int64_t part = std::min(count - taken, engine_->batch() - inlet.count);
        copy_rect(workers_, inlet.tuples + inlet.count * size, tuples + taken * size,
                  {part * size, 1, {}, {}}, {.target_unused_by_cores = !engine_->borrows()});
        taken += part;
        inlet.count += part;
        if (inlet.count == engine_->batch())
            send(inlet);
    }
    // The stream's thread cannot send a batch while pushes keep its inlet busy.
    if (inlet.slot >= 0 && overdue_ && Clock::now() >= inlet.due)
        send(inlet);
    if (inlet.slot >= 0 && inlet.due == Deadline::max()) {
        Lock lock(mutex_);
        inlet.due = inlet.opened + flush_after_;
        notify(lock);
    }
    return taken;
}

// The device reads the user's own memory, so it must be done with it before the push returns.
std::int64_t Stream::lend(Inlet &inlet, const std::byte *tuples, std::int64_t count,
                          Deadline deadline) {
    send(inlet);
    std::int64_t taken = 0;
    while (taken < count && (taken == 0 || Clock::now() < deadline)) {
        const int slot = take_slot(deadline);
        if (slot < 0)
            break;
        const std::int64_t part = std::min(count - taken, engine_->batch());
        submit(slot,
               {pipeline_.data_entry, 0, static_cast<std::uint32_t>(part), inlet.replica,
                tuples + taken * pipeline_.first().in.size},
               Clock::now());
        taken += part;
    }
    failing([&] { engine_->settle(); });
    return taken;
}

void Stream::send_all(bool ending) {
    for (Inlet &inlet : inlets_) {
        const std::lock_guard own(inlet.mutex);
        send(inlet);
        inlet.ended |= ending;
    }
}

void Stream::flush() {
    send_all(false);
    check();
}

void Stream::sync() {
    send_all(false);
    Lock lock(mutex_);
    const std::uint64_t all = completed_ + flights_.size();
    await(lock, Deadline::max(), true, [&] { return completed_ >= all; });
    lock.unlock();
    check();
}

void Stream::end() {
    start();
    send_all(true);
    Lock lock(mutex_);
    ended_ = true;
    notify(lock);
    check();
}

void Stream::cancel() {
    Lock lock(mutex_);
    stopped_ = true;
    notify(lock);
}

int Stream::wait(double seconds) {
    start();
    Lock lock(mutex_);
    const bool finished = await(lock, deadline_in(seconds), true, [&] { return finished_; });
    lock.unlock();
    check();
    return finished || stopped_ ? CTRL_STREAM_ENDED : 0;
}

void Stream::drain() {
    Lock lock(mutex_);
    if (reported_)
        return;
    discarding_ = true;
    stalled_since_ = Deadline::max();
    notify(lock);
    end();
    wait(-1);
}

// What came before a failure is popped before the failure is reported.
std::int64_t Stream::pop(std::byte *tuples, std::int64_t capacity, double seconds) {
    if (consume_)
        raise(CTRL_ERROR_INVALID, "it has a consumer, which gets all its tuples");
    start();
    const Deadline deadline = deadline_in(seconds);
    const std::unique_lock own = lock_by(popping_, deadline);
    if (!own)
        return 0;
    Lock lock(mutex_);
    popper_ = this_threads_life();
    await(lock, deadline, false, [&] { return !backlog_.empty() || finished_; });
    if (backlog_.empty() || (stopped_ && !failure_)) {
        const bool ended = finished_ || stopped_;
        lock.unlock();
        if (ended)
            check();
        return ended ? CTRL_STREAM_ENDED : 0;
    }

    const std::size_t size = pipeline_.last().out.size;
    std::int64_t given = 0;
    while (given < capacity && !backlog_.empty()) {
        Block &block = backlog_.front();
        const std::size_t bytes =
            std::min<std::size_t>(capacity - given, (block.size - block.popped) / size) * size;
        lock.unlock();
        copy_rect(workers_, tuples + given * size, block.bytes.get() + block.popped,
                  {bytes, 1, {}, {}});
        lock.lock();
        given += static_cast<std::int64_t>(bytes / size);
        if ((block.popped += bytes) == block.size) {
            backlog_bytes_ -= block.size + block_overhead;
            backlog_.pop_front();
        }
    }
    if (stalled_since_ != Deadline::max()) {
        stalled_since_ = Clock::now();
        notify(lock);
    }
    return given;
}

void Stream::with_state(const State &state, bool write,
                        const std::function<void(std::byte *)> &use) {
    // What is read must not be the state of a batch that failed.
    write ? flush() : sync();
    const std::lock_guard in_turn(submitting_);
    use(engine_->reach(state, write));
}

CtrlStreamStats Stream::stats() {
    const Lock lock(mutex_);
    CtrlStreamStats summary = statistics_.summary();
    summary.batch = engine_->batch();
    return summary;
}

// Under `mutex_`. False if the entry in hand has no more, and then it moves on if it may.
bool Stream::next_own_batch(Batch &batch) {
    const bool is_data = entry_ == pipeline_.data_entry;
    const bool generating = pipeline_.generates() && (!ended_ || to_generate_ != UINT64_MAX);
    const std::uint64_t total = !is_data     ? pipeline_.entries[entry_].count
                                : generating ? to_generate_
                                             : 0;
    if (first_ < total) {
        batch = {
            entry_, first_,
            static_cast<std::uint32_t>(std::min<std::uint64_t>(total - first_, engine_->batch()))};
        first_ += batch.count;
        return true;
    }
    entry_++;
    first_ = 0;
    return false;
}

Stream::Deadline Stream::next_due() const {
    Deadline due = Deadline::max();
    for (const Inlet &inlet : inlets_)
        due = std::min(due, inlet.due);
    return due;
}

void Stream::send_overdue() {
    bool busy = false;
    for (Inlet &inlet : inlets_) {
        if (const std::unique_lock own(inlet.mutex, std::try_to_lock); !own)
            busy = true;
        else if (Clock::now() >= inlet.due)
            send(inlet);
    }
    overdue_ = busy;
}

void Stream::serve() {
    const auto has_own_batch = [&] {
        return started_ && entry_ < std::ssize(pipeline_.entries) &&
               (pipeline_.generates() || ended_);
    };
    for (Lock lock(mutex_); !stopped_; lock.lock()) {
        if (Clock::now() < next_due()) {
            overdue_ = false;
        } else {
            lock.unlock();
            const ReturnedErrors returned;
            send_overdue();
            lock.lock();
        }
        const Deadline wake = overdue_ ? std::max(next_due(), Clock::now() + 100us) : next_due();
        const auto is_over = [&] { return entry_ == std::ssize(pipeline_.entries); };
        await(lock, wake, false, [&] {
            return !flights_.empty() || (has_own_batch() && !free_slots_.empty()) || is_over() ||
                   (!overdue_ && next_due() < wake);
        });
        if (stopped_)
            return;
        Batch batch;
        if (has_own_batch() && !free_slots_.empty()) {
            if (next_own_batch(batch)) {
                lock.unlock();
                const ReturnedErrors returned;
                submit(take_slot(Deadline::max()), batch, Clock::now());
                continue;
            }
        } else if (!flights_.empty()) {
            const Flight flight = flights_.front();
            lock.unlock();
            complete(flight);
            continue;
        } else if (is_over()) {
            finished_ = true;
            return notify(lock);
        }
        lock.unlock();
    }
}

void Stream::complete(const Flight &flight) {
    const Result result = [&] {
        const ReturnedErrors returned;
        return engine_->collect(flight.slot);
    }();
    Lock lock(mutex_);
    statistics_.add(flight.tuples, result.count, flight.entered);
    lock.unlock();
    for (const std::span<const std::byte> part : result.parts)
        deliver(part);
    lock.lock();
    flights_.pop_front();
    completed_++;
    free_slots_.push_back(flight.slot);
    notify(lock);
}

void Stream::deliver(std::span<const std::byte> tuples) {
    if (consume_) {
        if (!stopped_ &&
            !consume_(context_, tuples.data(),
                      static_cast<std::int64_t>(tuples.size() / pipeline_.last().out.size)))
            cancel();
        return;
    }
    Lock lock(mutex_);
    stalled_since_ = Clock::now();
    const bool has_room = await(lock, Deadline::max(), false,
                                [&] { return backlog_bytes_ < most_backlog || discarding_; });
    stalled_since_ = Deadline::max();
    if (!has_room || discarding_)
        return;
    lock.unlock();
    Block block{std::make_unique_for_overwrite<std::byte[]>(tuples.size()), tuples.size()};
    copy_rect(workers_, block.bytes.get(), tuples.data(), {block.size, 1, {}, {}});
    lock.lock();
    backlog_bytes_ += block.size + block_overhead;
    backlog_.push_back(std::move(block));
}

} // namespace ctrl::streams
