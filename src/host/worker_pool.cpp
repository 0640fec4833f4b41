#include "host/worker_pool.hpp"

#include "errors/error.hpp"
#include "support/thread.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace ctrl {
namespace {

using namespace std::chrono_literals;

constexpr Duration search_time = 200us;
constexpr int max_workers = 4096;

int worker_count(const Topology &topology) {
    const char *setting = std::getenv("CTRL_THREADS");
    const std::string_view text = setting ? setting : "";
    if (text.empty())
        return topology.size();
    int count = 0;
    if (std::from_chars(text.begin(), text.end(), count).ptr != text.end() || count < 1 ||
        count > max_workers)
        raise(CTRL_ERROR_INVALID, "CTRL_THREADS is '{}': set it to a number from 1 to {}", text,
              max_workers);
    return count;
}

} // namespace

// It lives on the stack of the thread that spreads it, which leaves last.
struct WorkerPool::Job {
    struct Share {
        std::size_t next, end;                                  // `next` through atomic_ref
        char padding[2 * cache_line - 2 * sizeof(std::size_t)]; // NOLINT: never read
    };

    const std::function<void(std::size_t)> &body;
    boost::container::small_vector<Share, 64> shares;
    int owner_share;
    std::size_t seats; // for helpers; the pool's lock guards it
    std::atomic<int> present{1};
    Signal deserted{};
    std::once_flag first_error{};
    std::exception_ptr error{};
};

WorkerPool::WorkerPool(const Topology &topology, void (*run)(Node &))
    : topology_(topology), run_(run), workers_(worker_count(topology)),
      searching_(workers_.size()) {
    sleepers_.reserve(workers_.size());
    for (int i = 0; i < size(); i++) {
        workers_[i].index = i;
        start_thread("ctrl-worker", [this, i] { serve(workers_[i]); });
    }
}

void WorkerPool::push(Node &node) {
    Guard guard(lock_);
    ready_.push(node);
    ready_count_++;
    postings_.store(postings_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    wake_for(guard, ready_count_);
}

// Unlocks, and wakes sleepers until `wanted` workers are searching. It wakes two at most, since
// each wake is a system call; those two wake more if they are needed.
void WorkerPool::wake_for(Guard &guard, std::size_t wanted, int except) {
    boost::container::small_vector<Worker *, 2> chosen;
    for (std::size_t i = sleepers_.size(); i-- > 0 && chosen.size() < 2 && searching_ < wanted;) {
        if (sleepers_[i]->index == except)
            continue;
        chosen.push_back(sleepers_[i]);
        sleepers_.erase(sleepers_.begin() + static_cast<std::ptrdiff_t>(i));
        searching_++;
    }
    guard.unlock();
    for (Worker *worker : chosen)
        worker->wake.raise();
}

void WorkerPool::serve(Worker &self) {
    current_ = &self;
    topology_.unbind();
    for (;;) {
        const Work work = find_work(self);
        if (work.node) {
            run_chain(work.node);
            continue;
        }
        take_part(*work.job, self.index, &self);
        searching_++;
        if (work.job->present.fetch_sub(1, std::memory_order_acq_rel) == 1)
            work.job->deserted.raise();
    }
}

// The worker counts as searching on entry, and no longer on return.
WorkerPool::Work WorkerPool::find_work(Worker &self) {
    for (bool patient = true;;) {
        Guard guard(lock_);
        if (!ready_.empty()) {
            Node &node = ready_.pop();
            searching_--;
            wake_for(guard, --ready_count_ + jobs_.size());
            return {.node = &node};
        }
        for (Job *job : jobs_) {
            if (job->seats == 0 || job->owner_share == self.index)
                continue;
            job->present++;
            searching_--;
            wake_for(guard, --job->seats, job->owner_share);
            return {.job = job};
        }
        if (patient) {
            const std::uint32_t seen = postings_.load(std::memory_order_relaxed);
            guard.unlock();
            patient = spin_until([&] { return postings_.load(std::memory_order_relaxed) != seen; },
                                 search_time);
        } else {
            searching_--;
            sleepers_.push_back(&self);
            guard.unlock();
            self.wake.wait(0ns);
            patient = true;
        }
    }
}

// Runs a node, and then a successor that it made ready, while its data is in this core's cache.
void WorkerPool::run_chain(Node *node) {
    for (;;) {
        run_(*node);
        // Once a node has ended, the next that is issued is ready at once. This worker is counted
        // as searching before then, so that no other is woken for it.
        const bool last = !node->has_successors();
        if (last)
            searching_++;
        node = node->end(this);
        if (!node) {
            if (!last)
                searching_++;
            return;
        }
        if (last) {
            Guard guard(lock_);
            searching_--;
            wake_for(guard, ready_count_);
        }
    }
}

void WorkerPool::spread_job(std::size_t chunks, const std::function<void(std::size_t)> &body) {
    const std::size_t count = workers_.size();
    // Another thread stands in for the worker whose core it is on.
    const int share = current_ ? current_->index : topology_.current_place() % size();
    Job job{.body = body, .shares = {}, .owner_share = share, .seats = std::min(chunks, count) - 1};
    job.shares.resize(count, boost::container::default_init);
    for (std::size_t i = 0; i < count; i++) {
        job.shares[i].next = chunks * i / count;
        job.shares[i].end = chunks * (i + 1) / count;
    }

    Guard guard(lock_);
    jobs_.push_back(&job);
    postings_.store(postings_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    wake_for(guard, job.seats, share);

    take_part(job, share, current_);

    guard.lock();
    std::erase(jobs_, &job);
    guard.unlock();
    if (job.present.fetch_sub(1, std::memory_order_acq_rel) != 1)
        job.deserted.wait(search_time);
    if (job.error)
        std::rethrow_exception(job.error);
}

// Runs the chunks of one share, and then what is left of the others.
void WorkerPool::take_part(Job &job, int share, Worker *self) {
    // With a worker for each place, each keeps to its own. Fewer would crowd other processes.
    if (self && !self->bound && size() == topology_.size()) {
        topology_.bind(self->index);
        self->bound = true;
    }
    for (std::size_t i = 0; i < job.shares.size(); i++) {
        Job::Share &from = job.shares[(share + i) % job.shares.size()];
        const std::atomic_ref next(from.next);
        while (next.load(std::memory_order_relaxed) < from.end) {
            const std::size_t chunk = next.fetch_add(1, std::memory_order_relaxed);
            try {
                if (chunk < from.end)
                    job.body(chunk);
            } catch (...) {
                std::call_once(job.first_error, [&] { job.error = std::current_exception(); });
            }
        }
    }
    const Guard guard(lock_);
    job.seats = 0;
}

void WorkerPool::unbind_caller() {
    if (current_ && std::exchange(current_->bound, false))
        topology_.unbind();
}

} // namespace ctrl
