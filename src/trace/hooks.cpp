#include "trace/hooks.hpp"

#include "support/setting.hpp"
#include "trace/describe.hpp"
#include "trace/recorder.hpp"

#include <pthread.h>

#include <cstdlib>

namespace ctrl::trace {
namespace {

// A reader of a pipe that has stopped must not keep a failed program alive.
constexpr Duration fatal_patience = std::chrono::seconds(10);

// A thread has a track for each depth of interruption.
constexpr std::size_t most_depths = 32;
thread_local std::array<Track, most_depths> these_tracks{};
thread_local std::size_t this_depth = 0;

// What has been run with this thread's request, at each depth, and since when.
struct Together {
    std::vector<const Request *> requests;
    Nanoseconds since = 0;
};
thread_local std::array<Together, most_depths> together;
// The main thread may run requests after its objects have ended, but never together.
thread_local bool any_together = false;
thread_local std::uint64_t this_request = 0;

Track add_thread_track() {
    std::array<char, 16> name{};
    pthread_getname_np(pthread_self(), name.data(), name.size());
    const std::string_view thread = name.data();
    if (thread == "ctrl-worker") {
        thread_local const unsigned number = recorder->workers++;
        return recorder->add_track(
            "cpu", fmt::format("worker {}{}", number, this_depth ? ", overtaking" : ""), 1);
    }
    if (thread == "ctrl-host")
        return recorder->add_track("cpu", fmt::format("host tasks {}", recorder->host_lanes++), 0);
    if (gettid() == getpid())
        return recorder->add_track("program", "main thread", 0);
    return recorder->add_track("program", fmt::format("thread {}", ++recorder->user_threads), 1);
}

// Posts an event of the calling thread that ends now, unless it has an end.
void post_here(Event event) {
    event.end = std::max(event.end ? event.end : recorder->now(), event.begin + shortest_slice);
    Track &track = these_tracks.at(this_depth);
    if (!track)
        track = add_thread_track();
    event.track = track;
    recorder->post(event);
}

std::string_view file_of(CtrlSite site) {
    return site.file ? site.file : "";
}

// This runs after the program's exit handlers and static destructors, which may still issue work.
[[gnu::destructor]] void finish_at_exit() {
    if (on())
        recorder->finish(for_ever);
}

} // namespace

bool start() {
    if (const std::string setting = setting_of("CTRL_TRACE"); !on() && !setting.empty())
        recorder = std::make_unique<Recorder>(setting.c_str()).release();
    return on();
}

void finish_in_haste() {
    if (on())
        recorder->finish(fatal_patience);
}

void issued(const Request &request, const Predecessors &found) {
    post_here({.type = Event::Type::issue,
               .category = category_of(request),
               .serial = request.serial(),
               .begin = recorder->now(),
               .amount = amount_of(request),
               .after = found.causes(),
               .name = name_of(request),
               .file = file_of(request.site),
               .line = request.site.line,
               .priority = request.priority()});
}

void failed(const Request &request, const char *reason) {
    recorder->post({.type = Event::Type::failure, .serial = request.serial(), .name = reason});
}

void spreading(std::size_t job) {
    recorder->request_of_job(job).store(this_request, std::memory_order_relaxed);
}

void loaded(std::string_view device, std::uint32_t &track, std::uint64_t count, Duration took) {
    if (!track)
        track = recorder->add_track(device, "binaries", 1);
    const Nanoseconds end = recorder->now();
    const Nanoseconds each = took.count() / static_cast<Nanoseconds>(count);
    for (Nanoseconds left = static_cast<Nanoseconds>(count); left > 0; left--)
        recorder->post({.type = Event::Type::stall,
                        .category = Category::load,
                        .track = track,
                        .begin = end - left * each,
                        .end = end - (left - 1) * each - shortest_slice,
                        .name = name_of(Category::load)});
}

void ran_ahead(const Request &request) {
    any_together = true;
    together.at(this_depth).requests.push_back(&request);
    together.at(this_depth).since = recorder->now();
}

void RunWork::begin(const Request &request) {
    this_request = request.ran_ahead ? 0 : request.serial();
    began = recorder->now();
}

void RunWork::end() const {
    std::uint64_t serial = std::exchange(this_request, 0);
    if (serial == 0)
        return;
    auto [others, since] = any_together ? std::exchange(together.at(this_depth), {}) : Together{};
    std::erase_if(others, [](const Request *other) { return !other->ran_ahead; });
    Nanoseconds begin = began;
    const Nanoseconds share =
        others.empty() ? 0 : (recorder->now() - since) / (std::ssize(others) + 1);
    for (const Request *next : others) {
        since += share;
        post_here({.type = Event::Type::run,
                   .serial = std::exchange(serial, next->serial()),
                   .begin = std::exchange(begin, since),
                   .end = since - shortest_slice});
    }
    post_here({.type = Event::Type::run, .serial = serial, .begin = begin});
}

void HelpWork::begin(std::size_t job) {
    serial = recorder->request_of_job(job).load(std::memory_order_relaxed);
    began = recorder->now();
}

void HelpWork::end() const {
    post_here({.type = Event::Type::help, .serial = serial, .begin = began});
}

void InterruptionWork::begin(bool interrupts) {
    depth = std::exchange(this_depth, this_depth + interrupts);
    request = this_request;
}

void InterruptionWork::end() const {
    this_depth = depth;
    this_request = request;
}

void StallWork::begin(Category kind, const char *what, CtrlSite where) {
    category = kind;
    name = what;
    site = where;
    began = recorder->now();
}

void StallWork::begin(const Predecessors &found, CtrlSite where) {
    begin(Category::wait, found.empty() ? nullptr : "wait", where);
    if (name)
        after.assign(found.causes().begin(), found.causes().end());
}

void StallWork::end() const {
    if (name)
        post_here({.type = Event::Type::stall,
                   .category = category,
                   .begin = began,
                   .after = after,
                   .name = name,
                   .file = file_of(site),
                   .line = site.line});
}

} // namespace ctrl::trace
