// What a handle to a stream names, and who owns it.
#pragma once

#include "runtime/runtime.hpp"
#include "streams/stream.hpp"

#include <map>
#include <unordered_set>

struct CtrlStream : ctrl::streams::Stream {
    using Stream::Stream;
};

namespace ctrl {

// The streams that are open. Any thread may use it. It is made after a device has opened, so at
// exit it halts their threads before that device's driver shuts down.
class OpenStreams {
  public:
    static OpenStreams &get() {
        static OpenStreams &all = *std::make_unique<OpenStreams>().release();
        return all;
    }

    CtrlStream *add(std::unique_ptr<CtrlStream> stream, const std::string &device) {
        const std::lock_guard lock(mutex_);
        if (devices_.insert(device).second)
            std::atexit([] { get().halt_all(); });
        return streams_.emplace(stream.get(), std::move(stream)).first->second.get();
    }

    std::unique_ptr<CtrlStream> take(CtrlStream *stream) {
        const std::lock_guard lock(mutex_);
        auto found = streams_.extract(stream);
        if (!found)
            raise(CTRL_ERROR_INVALID, "the stream has been closed already");
        return std::move(found.mapped());
    }

    bool has(CtrlStream *stream) {
        const std::lock_guard lock(mutex_);
        return streams_.contains(stream);
    }

  private:
    void halt_all() {
        const std::lock_guard lock(mutex_);
        for (const auto &[address, stream] : streams_)
            if (Runtime::usable_here()) {
                stream->halt();
                stream->report_at_exit();
            }
    }

    std::mutex mutex_;
    std::map<CtrlStream *, std::unique_ptr<CtrlStream>> streams_;
    std::unordered_set<std::string> devices_;
};

} // namespace ctrl
