#include "host/job.hpp"

#include <utility>

namespace ctrl {

void Job::deal(ChunkBody body, std::uint32_t chunks, int shares) {
    body_ = body;
    if (recent_context_.load(std::memory_order_relaxed) != body.context)
        recent_context_.store(body.context, std::memory_order_relaxed);
    backwards_.store(!backwards_.load(std::memory_order_relaxed), std::memory_order_relaxed);
    unfinished_.store(chunks, std::memory_order_relaxed);
    // With fewer chunks than shares, the first shares get one each.
    const std::uint64_t count = std::min<std::uint64_t>(chunks, shares);
    for (std::uint64_t i = 0; i < count; i++)
        shares_[i].range.store(chunks * i / count | (chunks * (i + 1) / count) << 32U,
                               std::memory_order_release);
}

std::exception_ptr Job::release() {
    std::exception_ptr error;
    if (failed_.load(std::memory_order_relaxed)) {
        error = std::exchange(error_, nullptr);
        failed_ = false;
    }
    reserved_.store(false, std::memory_order_release);
    return error;
}

void Job::run_all(int first_share) {
    std::uint32_t done = 0;
    for (std::size_t i = 0; i < shares_.size(); i++)
        done += drain(shares_[(first_share + i) % shares_.size()]);
    count_done(done);
}

std::uint32_t Job::drain(Share &share) {
    std::uint32_t done = 0;
    for (std::uint64_t range = share.range.load(std::memory_order_relaxed); holds_chunks(range);) {
        const bool backwards = backwards_.load(std::memory_order_relaxed);
        const std::uint64_t rest = backwards ? range - (std::uint64_t{1} << 32U) : range + 1;
        if (!share.range.compare_exchange_weak(range, rest, std::memory_order_acquire,
                                               std::memory_order_relaxed))
            continue;
        const auto chunk = static_cast<std::uint32_t>(backwards ? rest >> 32U : range);
        range = rest;
        try {
            body_.call(body_.context, chunk);
        } catch (...) {
            if (!failed_.exchange(true))
                error_ = std::current_exception();
        }
        done++;
    }
    return done;
}

void Job::count_done(std::uint32_t chunks) {
    if (chunks > 0 && unfinished_.fetch_sub(chunks, std::memory_order_acq_rel) == chunks)
        finished_.raise();
}

} // namespace ctrl
