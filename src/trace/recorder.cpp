#include "trace/recorder.hpp"

#include "errors/error.hpp"
#include "support/thread.hpp"

#include <csignal>

namespace ctrl::trace {
namespace {

using namespace std::chrono_literals;

// A batch holds a burst of 100,000 requests or so, and only the pages that it touches cost memory.
constexpr std::size_t batch_events = std::size_t{1} << 18;
constexpr std::size_t batch_serials = std::size_t{1} << 20;
constexpr std::size_t batch_text = std::size_t{8} << 20;
constexpr std::size_t longest_text = 4096;

constexpr Duration write_interval = 20ms;
constexpr std::size_t write_size = std::size_t{256} << 10;

template <class View, class Item>
View append(std::vector<Item> &store, View items) {
    store.insert(store.end(), items.begin(), items.end());
    return {store.data() + store.size() - items.size(), items.size()};
}

} // namespace

Recorder::Batch::Batch() {
    events.reserve(batch_events);
    serials.reserve(batch_serials);
    text.reserve(batch_text);
}

bool Recorder::Batch::try_add(Event event) {
    if (events.size() == batch_events || serials.size() + event.after.size() > batch_serials ||
        text.size() + event.name.size() + event.file.size() > batch_text)
        return false;
    event.after = append(serials, event.after);
    event.name = append(text, event.name);
    event.file = append(text, event.file);
    events.push_back(event);
    return true;
}

void Recorder::Batch::clear() {
    events.clear();
    serials.clear();
    text.clear();
}

Recorder::Recorder(const char *setting) : process_(getpid()), file_(setting) {
    write_text();
    start_thread("ctrl-trace", [this] { serve(); });
}

void Recorder::post(Event event) noexcept {
    event.name = event.name.substr(0, longest_text);
    event.file = event.file.substr(0, longest_text);
    event.after = event.after.last(std::min(event.after.size(), batch_serials));
    for (;;) {
        {
            const std::lock_guard lock(lock_);
            if (closed_ || open_.try_add(event))
                return;
        }
        const Nanoseconds began = now();
        due_.raise();
        std::this_thread::sleep_for(200us);
        held_back_ += now() - began;
    }
}

Track Recorder::add_track(std::string_view group, std::string_view name, unsigned rank) noexcept {
    const Track track = ++tracks_;
    post({.type = Event::Type::track, .track = track, .amount = rank, .name = name, .file = group});
    return track;
}

void Recorder::finish(Duration patience) {
    if (getpid() != process_)
        return; // the child of a fork has no writer
    {
        const std::lock_guard lock(lock_);
        closed_ = true;
    }
    due_.raise();
    if (patience == for_ever)
        finished_.wait();
    else
        finished_.wait_for(patience);
}

// The program's results matter more than its trace, so a full disk or a closed pipe ends only that.
void Recorder::serve() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    try {
        write_until_finished();
    } catch (...) {
        dprintf(STDERR_FILENO, "libctrl: %s\n",
                current_error("tracing stops here", CTRL_ERROR_INVALID).what());
        const std::lock_guard lock(lock_);
        closed_ = true;
    }
    done_.set_value();
}

void Recorder::write_until_finished() {
    for (bool last = false; !last;) {
        if (taken_.events.size() < batch_events / 16)
            due_.wait(0ns, write_interval);
        taken_.clear();
        {
            const std::lock_guard lock(lock_);
            std::swap(open_.events, taken_.events);
            std::swap(open_.serials, taken_.serials);
            std::swap(open_.text, taken_.text);
            last = closed_;
        }
        for (const Event &event : taken_.events) {
            writer_.add(event);
            if (writer_.text.size() >= write_size)
                write_text();
        }
        if (last)
            writer_.close(held_back_);
        write_text();
    }
}

void Recorder::write_text() {
    file_.write({writer_.text.data(), writer_.text.size()});
    writer_.text.clear();
}

} // namespace ctrl::trace
