#include "host/worker_pool.hpp"

#include "errors/error.hpp"
#include "extension/hooks.hpp"
#include "support/setting.hpp"
#include "support/thread.hpp"
#include "trace/hooks.hpp"

#include <algorithm>
#include <charconv>

namespace ctrl {
namespace {

using namespace std::chrono_literals;

constexpr Duration search_time = 200us;
// Lingering workers share the second, so that a controller which falls idle costs little.
constexpr Duration longest_linger = 1ms, total_linger = 6ms;
// An idle worker looks at the jobs so many times for each look at the ready nodes. That spares the
// line which the issuer writes, and lets a chain of tiny tasks grow before a worker takes it.
constexpr int polls_a_round = 16;
// It yields only after this long, as in a loop of short jobs the next is about to come.
constexpr Duration yield_after = 3us;
constexpr int fair_chain = 32;
constexpr int max_workers = 4096;
constexpr int most_suspended = 16; // each may hold 100 KiB of the stack

int worker_count(const Topology &topology) {
    const std::string text = setting_of("CTRL_THREADS");
    if (text.empty())
        return topology.size();
    int count = 0;
    const char *end = text.data() + text.size();
    if (std::from_chars(text.data(), end, count).ptr != end || count < 1 || count > max_workers)
        raise(CTRL_ERROR_INVALID, "CTRL_THREADS is '{}': set it to a number from 1 to {}", text,
              max_workers);
    return count;
}

} // namespace

WorkerPool::WorkerPool(const Topology &topology, void (*run)(Node &))
    : topology_(topology), run_(run), workers_(worker_count(topology)), search_time_(search_time) {
    while (jobs_.size() < max_jobs)
        jobs_.emplace_back(size());
    for (int i = 0; i < size(); i++) {
        workers_[i].index = i;
        workers_[i].pool = this;
    }
}

void WorkerPool::start() {
    for (Worker &worker : workers_)
        start_thread("ctrl-worker", [this, &worker] { serve(worker); });
}

void WorkerPool::linger() {
    if (has_spare_cores())
        search_time_ = std::clamp(total_linger / size(), search_time, longest_linger);
}

// This and get_busy each write, and then read what the other writes, so one of them sees the need
// to wake a worker.
void WorkerPool::push(Node &node) {
    Guard guard(lock_);
    if (ready_.empty() || node.priority() > top_priority_.load(std::memory_order_relaxed))
        top_priority_.store(node.priority(), std::memory_order_relaxed);
    ready_.push(node);
    ready_count_++;
    wake_for_nodes(guard);
}

void WorkerPool::reconsider() {
    const Guard guard(lock_);
    unsorted_ = true;
    top_priority_.store(Priorities::highest, std::memory_order_relaxed);
}

bool WorkerPool::ready_above(int priority) const {
    return ready_count_.load(std::memory_order_relaxed) > 0 &&
           top_priority_.load(std::memory_order_relaxed) > priority;
}

// Under the lock: the node whose turn it is, or the most urgent if that is `above` a priority.
Node *WorkerPool::take_ready(std::optional<int> above) {
    if (std::exchange(unsorted_, false))
        ready_.sort();
    ReadyList::Front front = ready_.best();
    top_priority_.store(front.level.priority, std::memory_order_relaxed);
    if (!front.node || (above && front.level.priority <= *above))
        return nullptr;
    if (ready_.levels() == 1) {
        ageing_.restart();
    } else if (!above && ageing_.due()) {
        front = ready_.oldest();
        ageing_.restart();
    } else {
        ageing_.pass();
    }
    ready_count_.store(ready_count_.load(std::memory_order_relaxed) - 1, std::memory_order_relaxed);
    Node &node = ready_.pop(front);
    top_priority_.store(ready_.best().level.priority, std::memory_order_relaxed);
    return &node;
}

void WorkerPool::get_busy(Worker &self) {
    self.idle = false;
    if (ready_count_ > 0 && sleepers_ > 0) {
        Guard guard(lock_);
        wake_for_nodes(guard);
    }
}

// Unlocks, and wakes the first `count` sleepers that are wanted. It wakes two at most, since each
// wake is a system call; those two wake more if they are needed.
template <class Wanted>
void WorkerPool::wake(Guard &guard, std::size_t count, Wanted &&wanted) {
    boost::container::small_vector<Worker *, 2> chosen;
    // The worker whose core the caller is on comes last.
    const int here = count > 0 ? topology_.current_place() : 0;
    for (int i = 1; chosen.size() < std::min<std::size_t>(count, 2) && i <= size(); i++) {
        if (Worker &worker = workers_[(here + i) % size()]; worker.asleep && wanted(worker)) {
            worker.asleep = false;
            worker.idle = true;
            sleepers_--;
            chosen.push_back(&worker);
        }
    }
    guard.unlock();
    for (Worker *worker : chosen)
        worker->wake.raise();
}

void WorkerPool::wake_for_nodes(Guard &guard) {
    std::size_t unserved = sleepers_ > 0 ? ready_count_.load(std::memory_order_relaxed) : 0;
    for (auto it = workers_.begin(); unserved > 0 && it != workers_.end(); ++it)
        unserved -= it->idle;
    wake(guard, unserved, [](const Worker &) { return true; });
}

// A sleeper is woken for its own share, or for those of workers that are busy.
void WorkerPool::wake_for_job(const Job &job, int except) {
    const int end = width();
    if (sleepers_ <= size() - end)
        return;
    std::size_t unserved = 0;
    for (int i = 0; i < end; i++)
        unserved += i != except && !workers_[i].idle && job.has_chunks(i);
    Guard guard(lock_);
    wake(guard, unserved,
         [&](const Worker &one) { return one.index != except && one.index < end; });
}

void WorkerPool::serve(Worker &self) {
    current_ = &self;
    ignore_process_signals();
    topology_.unbind();
    for (auto worked = Clock::now(), now = worked;; now = Clock::now()) {
        bool any = run_ready(self);
        if (extension::Hooks *hooks = any ? nullptr : extension::hooks()) {
            hooks->idle(false);
            any = run_ready(self);
        }
        for (int poll = 0; !any && poll < polls_a_round; poll++) {
            for (std::size_t slot = 0; slot < max_jobs; slot++)
                any |= help(self, slot, now);
            cpu_relax(1);
        }
        if (any) {
            worked = Clock::now();
        } else if (now - worked > search_time_.load(std::memory_order_relaxed) ||
                   self.index >= width()) {
            sleep(self);
            worked = Clock::now();
        } else if (now - worked > yield_after) {
            std::this_thread::yield();
        }
    }
}

// Runs a node, and then a successor that it made ready, while its data is in this core's cache.
bool WorkerPool::run_ready(Worker &self) {
    if (ready_count_.load(std::memory_order_relaxed) == 0)
        return false;
    if (Priorities::in_use() && help_urgent(self, top_priority_.load(std::memory_order_relaxed))) {
        self.idle.store(true, std::memory_order_relaxed);
        return true;
    }
    Guard guard(lock_);
    Node *node = take_ready({});
    if (!node)
        return false;
    self.idle.store(false, std::memory_order_relaxed);
    wake_for_nodes(guard);

    for (unsigned length = 1; node; length++) {
        // Chains that are fed for ever must not keep other requests from their turn.
        if ((length % fair_chain == 0 && ready_count_.load(std::memory_order_relaxed) > 0) ||
            (Priorities::in_use() && length > 1 && ready_above(node->priority()))) {
            self.idle = true;
            push(*node);
            break;
        }
        run_(*node);
        // Once a node has ended, the next that is issued is ready at once. This worker says that it
        // is idle before then, so that no other is woken for it.
        const bool last = !node->has_successors();
        if (last)
            self.idle.store(true, std::memory_order_relaxed);
        node = node->end(this);
        if (node && last)
            get_busy(self);
    }
    self.idle.store(true, std::memory_order_relaxed);
    return true;
}

// The work that gave way stays on this stack, and goes on for one piece when it is due a turn.
void WorkerPool::serve_urgent(Worker &self) {
    // Work that is no request's is a device thread's, which all that device's lanes wait for.
    if (!running_ || self.suspended == most_suspended)
        return;
    self.suspended++;
    for (Ageing ageing; !ageing.due(); ageing.pass()) {
        const int own = running_->priority();
        const bool any_ready = ready_above(own);
        if (help_urgent(self, any_ready ? std::max(own, top_priority_ - 1) : own))
            continue;
        if (!any_ready)
            break;
        Guard guard(lock_);
        Node *node = take_ready(own);
        guard.unlock();
        if (!node)
            continue;
        const trace::Interruption interruption;
        run_(*node);
        // A library kernel may have let the thread go.
        bind(self);
        if (Node *next = node->end(this))
            push(*next);
    }
    self.suspended--;
}

// Runs what is left of the most urgent job above a priority. False if there is none.
bool WorkerPool::help_urgent(Worker &self, int above) {
    std::optional<std::size_t> best;
    for (std::size_t slot = 0; slot < max_jobs; slot++) {
        if (notices_[slot].load(std::memory_order_acquire) % 2 == 0)
            continue;
        const Node *owner = owners_[slot];
        if (const int priority = owner ? owner->priority() : 0;
            priority > above && jobs_[slot].has_any_chunks()) {
            best = slot;
            above = priority;
        }
    }
    if (!best)
        return false;
    get_busy(self);
    const trace::Interruption interruption(self.suspended > 0);
    const trace::Help share(*best);
    const Running running(owners_[*best]);
    jobs_[*best].run_all(self.index);
    return true;
}

// A helper that has given way may hold the job's last chunk for long.
void WorkerPool::wait_giving_way(Job &job) {
    const auto finished = [&] {
        give_way();
        return job.finished();
    };
    while (Priorities::in_use() && current_ && !spin_until(finished, search_time))
        std::this_thread::sleep_for(search_time);
    job.wait(search_time);
}

// Runs the worker's share of a job that is new to it, and later whatever the others have left.
bool WorkerPool::help(Worker &self, std::size_t slot, Clock::time_point now) {
    const std::uint32_t notice = notices_[slot].load(std::memory_order_acquire);
    if (notice % 2 == 0 || (notice == self.seen[slot] && now < self.steal_at[slot]))
        return false;
    const bool fresh = std::exchange(self.seen[slot], notice) != notice;
    self.steal_at[slot] = Clock::time_point::max();
    const int owner_share = owner_shares_[slot].load(std::memory_order_relaxed);
    if (owner_share == self.index || self.index >= width())
        return false;

    Job &job = jobs_[slot];
    job.prefetch_for(self.index);
    get_busy(self);
    if (std::exchange(self.just_woken, false))
        wake_for_job(job, owner_share);
    bind(self);
    const trace::Help share(slot);
    const Running running(owners_[slot].load(std::memory_order_relaxed));
    if (fresh) {
        job.run_share(self.index);
        const Clock::time_point end = Clock::now();
        self.steal_at[slot] = end + steal_delay(end - now);
    } else {
        job.run_all(self.index);
    }
    self.idle.store(true, std::memory_order_relaxed);
    return true;
}

void WorkerPool::sleep(Worker &self) {
    Guard guard(lock_);
    // A job's owner posts its notice and then reads this count.
    sleepers_++;
    bool needed = !ready_.empty();
    for (std::size_t slot = 0; slot < max_jobs; slot++)
        needed |= notices_[slot] % 2 == 1 && notices_[slot] != self.seen[slot];
    if (needed) {
        sleepers_--;
        return;
    }
    self.asleep = true;
    self.idle = false;
    guard.unlock();
    if (extension::Hooks *hooks = extension::hooks())
        hooks->idle(true);
    self.wake.wait(0ns);
    self.just_woken = true;
    // The scheduler often wakes a thread beside a busy worker, and leaves it there for
    // milliseconds.
    if (!self.bound && size() == topology_.size() && topology_.current_place() != self.index) {
        topology_.bind(self.index);
        topology_.unbind();
    }
}

void WorkerPool::run_job(ChunkBody body, std::uint32_t chunks) {
    const auto job = std::ranges::find_if(jobs_, &Job::reserve);
    if (job == jobs_.end()) {
        for (std::uint32_t chunk = 0; chunk < chunks; chunk++)
            body.call(body.context, chunk);
        return;
    }
    const auto slot = static_cast<std::size_t>(job - jobs_.begin());
    // Another thread stands in for the worker whose core it is on.
    const int share = current_ ? current_->index : topology_.current_place() % size();
    if (trace::on())
        trace::spreading(slot);
    job->deal(body, chunks, width());
    owner_shares_[slot].store(share, std::memory_order_relaxed);
    owners_[slot].store(running_, std::memory_order_relaxed);
    const std::uint32_t notice = ++notices_[slot];
    wake_for_job(*job, share);

    if (current_)
        bind(*current_);
    const Clock::time_point start = Clock::now();
    job->run_share(share);
    const Clock::time_point end = Clock::now();
    const Clock::time_point steal_at = end + steal_delay(end - start);
    while (!job->finished() && Clock::now() < steal_at)
        cpu_relax(1);
    if (!job->finished())
        job->run_all(share);
    wait_giving_way(*job);

    notices_[slot].store(notice + 1, std::memory_order_relaxed);
    if (const std::exception_ptr error = job->release())
        std::rethrow_exception(error);
}

// With a worker for each place, each keeps to its own. Fewer would crowd other processes.
void WorkerPool::bind(Worker &self) {
    if (size() == topology_.size() && !std::exchange(self.bound, true))
        topology_.bind(self.index);
}

void WorkerPool::unbind_caller() {
    if (current_ && std::exchange(current_->bound, false))
        topology_.unbind();
}

} // namespace ctrl
