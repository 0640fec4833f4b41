// Where the runtime tells the trace what happens. With no trace, each hook is one branch.
#pragma once

#include "trace/format.hpp"
#include "trace/switch.hpp"

#include <ctrl/detail/base.h>

#include <chrono>
#include <span>
#include <vector>

namespace ctrl {
struct Request;
class Predecessors;
} // namespace ctrl

namespace ctrl::trace {

// Begins the trace if CTRL_TRACE asks for one, and says whether. Throws if it cannot be written.
bool start();

// Completes the file before a fatal error ends the process. A normal exit needs no call.
void finish_in_haste();

// Call these only if on().
void issued(const Request &request, const Predecessors &found);
void failed(const Request &request, const char *reason);
void spreading(std::size_t job); // the calling thread is about to offer that job to the workers
// The request that this thread runs begins this one's work too. If that marks it, they share the
// time.
void ran_ahead(const Request &request);
// A device has just loaded so many binaries. `track` is 0 the first time.
void loaded(std::string_view device, std::uint32_t &track, std::uint64_t count,
            std::chrono::nanoseconds took);

// A slice of the calling thread's track, for as long as the object lives.
template <class Work>
class Scope {
  public:
    template <class... Arguments>
    explicit Scope(const Arguments &...arguments) {
        if (on())
            work_.begin(arguments...);
    }
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope() {
        if (on())
            work_.end();
    }

  private:
    Work work_; // filled in only if there is a trace
};

struct RunWork {
    void begin(const Request &request);
    void end() const;
    Nanoseconds began;
};

struct HelpWork {
    void begin(std::size_t job);
    void end() const;
    Nanoseconds began;
    std::uint64_t serial;
};

// The calling thread leaves a slice unfinished for more urgent work, which gets a track of its own.
struct InterruptionWork {
    void begin(bool interrupts = true);
    void end() const;
    std::size_t depth;
    std::uint64_t request;
};

struct StallWork {
    void begin(Category kind, const char *what, CtrlSite where);
    // A wait for `found`, which leaves no slice if all of that has ended.
    void begin(const Predecessors &found, CtrlSite where);
    void end() const;
    Nanoseconds began;
    Category category;
    const char *name; // null for no slice
    CtrlSite site;
    std::vector<std::uint64_t> after;
};

using Run = Scope<RunWork>;   // must end before the request does
using Help = Scope<HelpWork>; // a worker's part in a job
using Interruption = Scope<InterruptionWork>;
using Stall = Scope<StallWork>; // on a user's thread

} // namespace ctrl::trace
