#include "blocking/cache_blocker.hpp"

#include "blocking/skew.hpp"
#include "cpu/cpu_kernel.hpp"
#include "pieces/reach.hpp"
#include "support/byte_setting.hpp"
#include "support/parameters.hpp"
#include "trace/hooks.hpp"

#include <unistd.h>

namespace ctrl {
namespace {

// What waits for the first of them waits for them all.
constexpr std::size_t most_launches = 32;
constexpr std::size_t most_successors = 64; // that are looked at

constexpr std::size_t most_bytes_a_thread = 256;

// A core's L2 cache. On AMD's processors its part of the L3 is larger, and nearly as fast.
std::size_t core_cache_bytes() {
    std::size_t bytes = std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 512L << 10);
#if defined(__x86_64__)
    if (__builtin_cpu_is("amd"))
        bytes *= 4;
#endif
    return byte_setting("CTRL_BLOCKING_CACHE").value_or(bytes);
}

const CpuKernel &kernel_of(const Request &launch) {
    return static_cast<const CpuKernel &>(*launch.kernel());
}

// A reduction's tree is fixed.
bool may_be_blocked(const CtrlPrototype &prototype) {
    return prototype.access && !reduces(prototype);
}

bool may_be_blocked(const Request &request) {
    return request.kernel() && !request.idle && !request.is_piece &&
           may_be_blocked(*request.prototype);
}

std::vector<Use> uses_of(const Request &request) {
    std::vector<Use> uses;
    const CtrlPrototype &prototype = *request.prototype;
    for (int i = 0; i < prototype.parameter_count; i++) {
        const Image *image = request.images[i];
        if (!image)
            continue;
        const CtrlParameter &parameter = prototype.parameters[i];
        const Reach reach(prototype, parameter, request.launch().tile(parameter).view,
                          request.threads);
        const Box box = request.box_of(i);
        uses.push_back({image,
                        box,
                        parameter.role != CTRL_ROLE_IN,
                        {reach.halo(0), reach.halo(1)},
                        image->storage.geometry.bytes_of(box)});
    }
    return uses;
}

// Launches that can run with no other request ending first. None can start before the first has
// ended, so they belong to the thread that holds it.
class Chain {
  public:
    Chain(Request &first, const Executor &workers, Skew skew)
        : first_(first), workers_(workers), skew_(std::move(skew)) {}

    // False if there is nothing to run together.
    bool gather(std::vector<Use> first_uses);
    void run(WorkerPool &workers);
    // Throws what the first has thrown.
    void settle();

  private:
    struct Member {
        Request *request;
        CtrlBlock whole;
    };

    Request *find_next();
    void run_block(std::size_t index, const Block &block);

    Request &first_;
    const Executor &workers_;
    Skew skew_;
    std::vector<Member> members_;
    std::vector<Node *> successors_; // of the members, once for each edge

    std::atomic<std::uint64_t> skipped_{0}; // a bit for each that has failed or will be dropped
    std::mutex failing_;                    // guards the members' `early_error`
};

bool Chain::gather(std::vector<Use> first_uses) {
    if (!skew_.add(first_.threads.count, std::move(first_uses)))
        return false;
    for (Request *next = &first_; next;) {
        members_.push_back({next, kernel_of(*next).block_of(next->launch())});
        next = members_.size() < most_launches ? find_next() : nullptr;
        if (next && !skew_.add(next->threads.count, uses_of(*next)))
            break;
    }
    // Whatever else they depend on has ended by now, and left its poison.
    return members_.size() > 1 && !Poison::anywhere();
}

// The oldest launch that waits only for members. None once another executor waits for one, since
// it could work meanwhile.
Request *Chain::find_next() {
    bool stop = false;
    members_.back().request->for_each_successor([&](Node &successor) {
        stop |= &successor.executor() != &workers_ || successors_.size() == most_successors;
        if (!stop)
            successors_.push_back(&successor);
    });
    if (stop)
        return nullptr;
    Request *next = nullptr;
    for (Node *node : successors_) {
        auto &request = static_cast<Request &>(*node);
        if ((!next || request.serial() < next->serial()) &&
            std::cmp_equal(request.blockers(), std::ranges::count(successors_, node)) &&
            may_be_blocked(request) && request.threads.rank == first_.threads.rank &&
            request.priority() == first_.priority())
            next = &request;
    }
    std::erase(successors_, next);
    return next;
}

void Chain::run_block(std::size_t index, const Block &block) {
    WorkerPool::give_way();
    if (skipped_.load(std::memory_order_relaxed) >> index & 1U)
        return;
    Request &request = *members_[index].request;
    CtrlBlock part = members_[index].whole;
    part.begin = block.begin;
    part.end = block.end;
    try {
        kernel_of(request).run_block(request.launch().arguments, part);
    } catch (...) {
        const std::lock_guard lock(failing_);
        if (!request.early_error)
            request.early_error = std::current_exception();
        std::uint64_t skipped = std::uint64_t{1} << index;
        for (std::size_t earlier = index; earlier < members_.size(); earlier++)
            for (std::size_t later = earlier + 1; later < members_.size(); later++)
                if (skipped >> earlier & 1U && skew_.feeds(earlier, later))
                    skipped |= std::uint64_t{1} << later;
        skipped_ |= skipped;
    }
}

void Chain::run(WorkerPool &workers) {
    if (trace::on())
        for (const Member &member : std::span(members_).subspan(1))
            trace::ran_ahead(*member.request);
    const Skew::Visit visit = [this](std::size_t index, const Block &block) {
        run_block(index, block);
    };
    const auto start = Clock::now();
    const auto slabs = static_cast<std::uint32_t>(skew_.slabs());
    workers.spread(slabs, [&](std::int64_t slab) { skew_.visit_slab(slab, visit); });
    if (slabs > 1)
        workers.spread(slabs - 1, [&](std::int64_t gap) { skew_.visit_gap(gap, visit); });
    const Duration each = (Clock::now() - start) / members_.size();
    for (const Member &member : members_) {
        member.request->took(each);
        member.request->pace = nullptr;
    }
}

// A member that failed says so in its turn, and its poison drops those that were skipped.
void Chain::settle() {
    for (const Member &member : std::span(members_).subspan(1)) {
        member.request->idle = true;
        member.request->ran_ahead = skipped_ == 0;
    }
    if (first_.early_error)
        std::rethrow_exception(first_.early_error);
}

} // namespace

CacheBlocker::CacheBlocker(WorkerPool &workers)
    : workers_(workers), cache_bytes_(core_cache_bytes()),
      least_threads_(static_cast<std::int64_t>(cache_bytes_ / most_bytes_a_thread)) {}

bool CacheBlocker::suits(const CtrlPrototype &prototype, std::size_t bytes) const {
    return may_be_blocked(prototype) && bytes / workers_.width() >= cache_bytes_;
}

bool CacheBlocker::try_to_run(Request &launch) const {
    if (!may_be_blocked(launch))
        return false;
    std::vector<Use> uses = uses_of(launch);
    std::size_t bytes = 0;
    for (const Use &use : uses)
        bytes += use.bytes;
    if (!suits(*launch.prototype, bytes))
        return false;

    Chain chain(launch, workers_, Skew(launch.threads.rank, workers_.width(), cache_bytes_));
    if (!chain.gather(std::move(uses)))
        return false;
    chain.run(workers_);
    chain.settle();
    return true;
}

} // namespace ctrl
