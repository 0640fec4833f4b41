// Takes events from any thread, and has a thread of its own format and write them.
#pragma once

#include "support/signal.hpp"
#include "trace/json_writer.hpp"
#include "trace/trace_file.hpp"

#include <future>

namespace ctrl::trace {

// It lives until the process ends.
class Recorder {
  public:
    // Throws if the file cannot be written.
    explicit Recorder(const char *setting);

    [[nodiscard]] Nanoseconds time_of(Clock::time_point time) const {
        return Duration(time - origin_).count();
    }
    [[nodiscard]] Nanoseconds now() const { return time_of(Clock::now()); }

    // Copies the event and allocates nothing. It waits if the writer is a whole batch behind.
    void post(Event event) noexcept;

    // The rows of a group are shown by `rank`, and then in the order of these calls.
    Track add_track(std::string_view group, std::string_view name, unsigned rank) noexcept;

    // Completes the file, unless that takes too long. Later events are dropped.
    void finish(Duration patience);

    // The serial of the request that one of the workers' jobs is part of, or 0.
    std::atomic<std::uint64_t> &request_of_job(std::size_t job) {
        return jobs_[job % jobs_.size()];
    }

    // For naming the threads' tracks.
    std::atomic<unsigned> workers{0}, host_lanes{0}, user_threads{0};

  private:
    // Events, and what they point to. The vectors never outgrow what they reserve.
    struct Batch {
        Batch();
        bool try_add(Event event);
        void clear();

        std::vector<Event> events;
        std::vector<std::uint64_t> serials;
        std::vector<char> text;
    };

    void serve();
    void write_until_finished();
    void write_text();

    const Clock::time_point origin_ = Clock::now();
    const pid_t process_;
    std::atomic<Track> tracks_{0};
    std::atomic<Nanoseconds> held_back_{0}; // what threads have waited in `post`
    std::array<std::atomic<std::uint64_t>, 64> jobs_{};
    Signal due_;
    std::promise<void> done_;
    const std::shared_future<void> finished_ = done_.get_future();

    // The writer's thread alone.
    TraceFile file_;
    JsonWriter writer_;
    Batch taken_;

    // One list for all threads keeps causes before their effects.
    alignas(cache_line) SpinLock lock_; // guards all below
    bool closed_ = false;
    Batch open_;
};

} // namespace ctrl::trace
