#include "errors/failure.hpp"

#include <algorithm>

namespace ctrl {
namespace {

// A program that ignores its errors must not grow. The log makes room by forgetting what was
// reported, and then the newest entry, so that something is always left due.
constexpr std::size_t max_entries = 1024;

} // namespace

void FailureLog::Entry::report(std::uint64_t now) {
    reported_at = now;
    std::uint64_t never = 0;
    failure->reported_at.compare_exchange_strong(never, now);
}

FailureLog::Entry &FailureLog::entry_of(const FailurePtr &failure) {
    if (const auto known = std::ranges::find(entries_, failure, &Entry::failure);
        known != entries_.end())
        return *known;
    if (entries_.size() == max_entries &&
        std::erase_if(entries_, [](const Entry &entry) { return !entry.due(); }) == 0)
        entries_.pop_back();
    return entries_.emplace_back(Entry{failure});
}

void FailureLog::note(const FailurePtr &failure, std::uint64_t serial) {
    const std::lock_guard lock(mutex_);
    Entry &entry = entry_of(failure);
    entry.newest_victim = std::max(entry.newest_victim, serial);
    if (entry.due())
        any_due_ = true;
}

void FailureLog::surface(const FailurePtr &failure, std::uint64_t now) {
    const std::lock_guard lock(mutex_);
    entry_of(failure).report(now);
    any_due_ = std::ranges::any_of(entries_, &Entry::due);
    throw failure->error;
}

void FailureLog::surface_all(std::uint64_t now) {
    const std::lock_guard lock(mutex_);
    any_due_ = false;
    const Failure *first = nullptr;
    int others = 0;
    for (Entry &entry : entries_) {
        if (!entry.due())
            continue;
        entry.report(now);
        if (first)
            others++;
        else
            first = entry.failure.get();
    }
    if (others > 0)
        raise(first->error.status(), "{} (and {} more failed)", first->error.what(), others);
    if (first)
        throw first->error;
}

} // namespace ctrl
