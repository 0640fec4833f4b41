#include "runtime/group_launch.hpp"

#include "groups/choice.hpp"
#include "runtime/cut_launch.hpp"
#include "runtime/eviction.hpp"
#include "runtime/tasks.hpp"
#include "support/divide_up.hpp"

#include <numeric>

namespace ctrl {
namespace {

using namespace std::chrono_literals;
using Nanoseconds = std::chrono::duration<float, std::nano>;

// Guesses that serve until a kernel has been timed, and for transfers.
constexpr float core_gflops = 30, threads_a_unit = 256;
constexpr float launch_ns = 10'000, copy_ns = 10'000, bytes_a_ns = 25;

// How far the program may run ahead of the times by which its cuts are chosen.
constexpr std::size_t cuts_ahead = 8;

// The first launch of a kernel is pulled, if it has so many threads, in pieces that double.
constexpr std::int64_t least_pulled = 16384;
constexpr std::int64_t first_piece_part = 256;
constexpr std::size_t most_pulls = 64;
constexpr Duration longest_pull = 250ms;

void pause_since(Clock::time_point start) {
    std::this_thread::sleep_for(std::min<Duration>((Clock::now() - start) / 32, 1ms));
}

float speed_of(const Device &device, std::int64_t threads, const Runtime &runtime) {
    const auto count = static_cast<float>(std::max<std::int64_t>(threads, 1));
    const float host = core_gflops * std::min(count, static_cast<float>(runtime.workers.size()));
    if (!device.thread())
        return host;
    if (device.info.emulator || device.info.peak_gflops == 0)
        return host / 2;
    const float filling = threads_a_unit * static_cast<float>(std::max(device.info.units, 1));
    return static_cast<float>(device.info.peak_gflops) * std::min(count / filling, 1.0F);
}

class GroupLaunch {
  public:
    GroupLaunch(Call &call, GroupKernel &kernel, const LaunchCall &launch, const Block &block)
        : call_(call), group_(*call.controller.group), kernel_(kernel), launch_(launch),
          block_(block), threads_(threads_in(block)),
          record_(kernel.records
                      .try_emplace(static_cast<int>(std::bit_width<std::uint64_t>(threads_)),
                                   group_.members.size())
                      .first->second) {}

    void run() {
        await_times();
        for (;;) {
            try {
                if (try_issue())
                    return;
            } catch (const NoRoom &error) {
                if (offers_.size() == 1)
                    throw;
                without_room_.push_back(error.device);
            }
        }
    }

  private:
    void await_times();
    bool try_issue();
    void gather_offers(const CutLaunch &cut);
    [[nodiscard]] Clock::time_point inputs_ready(const CutLaunch &cut) const;
    void issue_whole(const Choice &choice);
    bool issue_cut(CutLaunch &cut, const Choice &choice);
    bool pull(CutLaunch &cut);
    std::vector<Share> shares_of(std::span<const float> parts, std::int64_t begin);
    void expect(std::size_t offer, const Ticket &ticket, float time);

    Call &call_;
    Group &group_;
    GroupKernel &kernel_;
    const LaunchCall &launch_;
    const Block block_;
    const std::int64_t threads_;
    Record &record_;

    std::vector<const Device *> without_room_;
    Clock::time_point now_;
    bool inputs_pending_ = false;
    std::vector<Offer> offers_;
    std::vector<Share> shares_; // for each offer, with the whole block
    std::int64_t step_ = 1;     // at which all that can cut may do so
    bool all_fit_ = true;
};

// A host task may be waiting for the program itself, so then the wait is short. Nothing waits for a
// launch that is less urgent.
void GroupLaunch::await_times() {
    const auto start = Clock::now();
    while (record_.awaited.size() > cuts_ahead) {
        const Ticket oldest = record_.awaited.front();
        if (!oldest.pending() ||
            oldest.node->priority() < Priorities::of_call(call_.controller.priority)) {
            record_.awaited.pop_front();
        } else if (Clock::now() - start < (call_.runtime.any_host_task() ? 100ms : 10s)) {
            call_.lock.unlock();
            pause_since(start);
            call_.lock.lock();
        } else {
            record_.stalled = oldest;
            record_.awaited.clear();
        }
    }
}

struct TransferTime {
    float whole = 0;
    float spread = 0; // each tile's part is divided by the launches that should gain from it
};

TransferTime transfer_time(const CutLaunch &cut, const Device &device) {
    TransferTime time;
    for (const TaskOperand &operand : cut.operands()) {
        Storage &storage = operand.storage();
        std::size_t bytes = 0;
        if (!storage.coherence.settled(device.memory, false))
            for (const Missing &missing : storage.coherence.missing(device.memory, operand.box()))
                bytes += missing.holders ? storage.geometry.bytes_of(missing.box) : 0;
        // What it writes will be wanted on the host in the end.
        if (operand.write && device.memory != host_memory)
            bytes += storage.geometry.bytes_of(operand.box());
        const float part = bytes > 0 ? copy_ns + static_cast<float>(bytes) / bytes_a_ns : 0;
        time.whole += part;
        time.spread += part / storage.stay.expected_launches();
    }
    return time;
}

Clock::time_point GroupLaunch::inputs_ready(const CutLaunch &cut) const {
    Predecessors &found = call_.runtime.found;
    found.restart(nullptr);
    for (const TaskOperand &operand : cut.operands())
        operand.storage().for_each_current(
            [&](Image &image) { image.tracker.conflicts(operand.box(), operand.write, found); });
    Clock::time_point ready = now_;
    for (const Node *node : found.distinct())
        ready = std::max(ready, static_cast<const Request *>(node)->expected_end);
    return ready;
}

void GroupLaunch::gather_offers(const CutLaunch &cut) {
    offers_.clear();
    shares_.clear();
    step_ = 1;
    all_fit_ = true;
    now_ = Clock::now();
    const Clock::time_point ready = inputs_ready(cut);
    inputs_pending_ = !call_.runtime.found.empty();
    const Storages storages = storages_of(cut.operands());
    std::exception_ptr refusal;
    for (std::size_t i = 0; i < group_.members.size(); i++) {
        const Group::Member &member = group_.members[i];
        Device &device = *member.device;
        if (!kernel_.routines[i] || std::ranges::count(without_room_, &device) > 0)
            continue;
        try {
            device.check_alive();
            shares_.push_back(share_of(device, *kernel_.routines[i], launch_, block_));
        } catch (const Error &) {
            refusal = std::current_exception();
            continue;
        }
        const Share &share = shares_.back();
        const bool fits = could_fit(device, span_of(storages));
        const bool cuts = cut.separable(0, share.cutting) && share.cutting.step[0] < block_.end.x;
        const auto free_at = member.newest.pending() ? member.free_at : now_;
        const TransferTime moves = transfer_time(cut, device);
        // One that may have no room comes last.
        const float transfer = fits ? moves.spread : cuts ? moves.whole : 1e30F;
        const bool blocks =
            !device.thread() && !call_.controller.synchronous && share.routine->kernel &&
            call_.runtime.cache_blocker.suits(launch_.prototype, bytes_of(span_of(storages)));
        offers_.push_back({i, speed_of(device, threads_, call_.runtime),
                           device.thread() ? launch_ns : 0, transfer, moves.whole,
                           Nanoseconds(std::max(ready, free_at) - now_).count(), cuts, blocks});
        step_ = cuts ? std::lcm(step_, share.cutting.step[0]) : step_;
        all_fit_ &= fits;
        if (share.routine->stateful()) {
            offers_ = {offers_.back()};
            shares_ = {share};
            break;
        }
    }
    if (offers_.empty())
        std::rethrow_exception(refusal);
}

bool GroupLaunch::try_issue() {
    CutLaunch cut(call_, launch_);
    gather_offers(cut);
    const bool cuts = std::ranges::count_if(offers_, &Offer::cuts) > 1 && threads_ > 0;
    if (cuts && group_.weighted()) {
        Choice fixed;
        for (const Offer &offer : offers_)
            fixed.shares.push_back(offer.cuts ? group_.members[offer.member].weight : 0);
        return issue_cut(cut, fixed);
    }
    for (Storage *storage : storages_of(cut.operands()))
        storage->stay.add_launch();
    // Pulling makes the program wait, which must not hold up urgent work or a host task.
    if (cuts && all_fit_ && threads_ >= least_pulled && !record_.tried && !Priorities::in_use() &&
        !(inputs_pending_ && call_.runtime.any_host_task()) &&
        std::ranges::none_of(shares_, [&](const Share &share) { return cut.has_rims(share); }))
        return pull(cut);

    const Choice choice = choose(offers_, record_, threads_);
    if (!choice.shares.empty())
        return issue_cut(cut, choice);
    cut.note_places({&shares_[choice.offer], 1});
    issue_whole(choice);
    return true;
}

void GroupLaunch::expect(std::size_t offer, const Ticket &ticket, float time) {
    Group::Member &member = group_.members[offers_[offer].member];
    const auto after = [&](float delay) {
        return now_ + std::chrono::duration_cast<Duration>(
                          Nanoseconds(std::min(offers_[offer].wait + delay, 1e15F)));
    };
    // Launches of one thread run side by side on the cores.
    const bool narrow = threads_ == 1 && !member.device->thread();
    member.newest = ticket;
    member.free_at = after(narrow ? time / static_cast<float>(member.device->info.units) : time);
    if (ticket.pending())
        static_cast<Request *>(ticket.node)->expected_end = after(time);
}

// The next launch waits for one whose time is wanted, and for any cut a few launches back.
void note(Record &record, const Ticket &ticket, bool wanted) {
    if (!record.stalled.pending())
        record.awaited.insert(record.awaited.end(), wanted ? cuts_ahead + 1 : 1, ticket);
}

void GroupLaunch::issue_whole(const Choice &choice) {
    Share share = shares_[choice.offer];
    share.pace = &record_.alone[offers_[choice.offer].member];
    std::ranges::fill(record_.shares, 0);
    if (choice.followers > 0 && !launch_.placements)
        kernel_.habit = {launch_.threads.count, share.routine, share.device, choice.followers};
    const Ticket ticket = launch_.placements ? issue_share(call_, launch_, share)
                                             : launch_whole(call_, launch_, *share.device,
                                                            *share.routine, share.pace);
    if (!call_.lock.owns_lock())
        call_.lock.lock();
    expect(choice.offer, ticket, choice.time);
    if (choice.explores && threads_ > 0 && !share.routine->stateful())
        note(record_, ticket, true);
}

// Each member has one run of rows, in the order of the members, so rows change hands only as the
// shares do.
std::vector<Share> GroupLaunch::shares_of(std::span<const float> parts, std::int64_t begin) {
    const std::vector<std::int64_t> rows = boundaries(parts, begin, block_.end.x, step_);
    std::vector<Share> shares = shares_;
    for (std::size_t i = 0; i < shares.size(); i++) {
        shares[i].block.begin.x = rows[i];
        shares[i].block.end.x = rows[i + 1];
        shares[i].pace = &record_.together[offers_[i].member];
    }
    return shares;
}

bool GroupLaunch::issue_cut(CutLaunch &cut, const Choice &choice) {
    const std::vector<Share> shares = shares_of(choice.shares, block_.begin.x);
    if (!cut.seat(shares))
        return false;
    cut.note_places(shares);
    const std::vector<Ticket> tickets = cut.issue(shares);
    std::ranges::fill(record_.shares, 0);
    for (std::size_t i = 0; i < shares.size(); i++) {
        record_.shares[offers_[i].member] = choice.shares[i];
        if (tickets[i].node)
            expect(i, tickets[i], choice.time);
        if (tickets[i].node && !group_.weighted())
            note(record_, tickets[i], choice.explores);
    }
    cut.finish();
    return true;
}

// Each member is given a piece, and one twice as large whenever it has ended its last. The lock is
// held, so that the launch stays one step of the program, and so this goes on only for a while, and
// until another call wants the lock. The rest is then shared by the paces seen.
bool GroupLaunch::pull(CutLaunch &cut) {
    std::vector<Share> pieces = shares_;
    for (std::size_t i = 0; i < pieces.size(); i++) {
        pieces[i].pace = &record_.trial[offers_[i].member];
        pieces[i].block.end.x = offers_[i].cuts ? block_.end.x : block_.begin.x;
    }
    if (!cut.seat(pieces, most_pulls))
        return false;
    record_.tried = true;

    std::vector<Ticket> running(pieces.size());
    const std::int64_t fewest = divide_up(extents_of(block_)[0], first_piece_part);
    std::vector<std::int64_t> rows(pieces.size(), fewest);
    std::int64_t next = block_.begin.x;
    std::size_t pulls = 0;
    for (const auto start = Clock::now();
         next < block_.end.x && pulls < most_pulls && Clock::now() - start < longest_pull &&
         call_.runtime.waiting_calls == 0;
         pause_since(start)) {
        for (std::size_t i = 0; i < pieces.size() && pulls < most_pulls; i++) {
            if (!offers_[i].cuts || running[i].pending() || next == block_.end.x)
                continue;
            const std::int64_t fair = (block_.end.x - next) / std::ssize(pieces);
            const std::int64_t size = std::min(rows[i], std::max(fair, 8 * fewest));
            pieces[i].block.begin.x = next;
            next = std::min(round_up(next + size, step_), block_.end.x);
            pieces[i].block.end.x = next;
            running[i] = cut.issue({&pieces[i], 1}).front();
            rows[i] = 2 * size;
            pulls++;
        }
    }

    const bool any_timed = std::ranges::any_of(record_.trial, &Pace::sampled);
    std::vector<float> rates;
    for (const Offer &offer : offers_) {
        const Pace &pace = record_.trial[offer.member];
        const float timed = pace.sampled() ? 1 / std::max(pace.nanoseconds_a_thread(), 1e-6F) : 0;
        rates.push_back(!offer.cuts ? 0 : any_timed ? timed : offer.speed);
    }
    std::vector<Share> rest = shares_of(rates, next);
    for (std::size_t i = 0; i < rest.size(); i++)
        rest[i].pace = pieces[i].pace;
    const std::vector<Ticket> last = cut.issue(rest);
    for (std::size_t i = 0; i < rest.size(); i++)
        note(record_, last[i].node ? last[i] : running[i], true);
    cut.finish();
    return true;
}

} // namespace

void launch_on_group(Runtime &runtime, Controller &controller, CtrlSite site,
                     const LaunchCall &launch, const Block &block) {
    GroupKernel &kernel = controller.group->kernel_for(launch.prototype);
    Call call(runtime, controller, site);
    admit(call);
    auto &habit = kernel.habit;
    if (habit.launches > 0 && axes_of(habit.count) == axes_of(launch.threads.count) &&
        !launch.placements && !habit.device->lost()) {
        habit.launches--;
        try {
            launch_whole(call, launch, *habit.device, *habit.routine, nullptr);
            return;
        } catch (const NoRoom &) {
            habit.launches = 0;
        }
    }
    GroupLaunch(call, kernel, launch, block).run();
}

} // namespace ctrl
