#include "host/host_copy.hpp"

#include "support/cache_control.hpp"

#include <algorithm>
#include <cstring>

namespace ctrl {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{32} << 10;

// A larger share pushes itself out of a core's cache before the device comes back to it.
constexpr std::size_t largest_cached_share = std::size_t{384} << 10;

// Calls run(to, from, bytes) with the offsets of runs that make up the rect.
template <class Run>
void for_each_run(WorkerPool &pool, const backend::Rect &rect, const Run &run) {
    const std::size_t total = rect.width * rect.rows;
    const auto do_bytes = [&](std::size_t begin, std::size_t end) {
        std::size_t row = begin / rect.width, column = begin % rect.width;
        for (; begin < end; row++, column = 0) {
            const std::size_t bytes = std::min(rect.width - column, end - begin);
            run(rect.to.offset + row * rect.to.pitch + column,
                rect.from.offset + row * rect.from.pitch + column, bytes);
            begin += bytes;
        }
    };
    if (total < 8 * chunk_bytes)
        return do_bytes(0, total);
    // A multiple of the workers, so that their shares are equal.
    const std::size_t workers = pool.width(), most = total / chunk_bytes;
    const std::size_t chunks =
        most < workers ? most : std::min<std::size_t>(most / workers, 16) * workers;
    const std::size_t size = (total / chunks / cache_line + 1) * cache_line;
    pool.spread(chunks, [&](std::size_t chunk) {
        do_bytes(chunk * size, std::min(total, (chunk + 1) * size));
    });
}

} // namespace

void copy_rect(WorkerPool &pool, std::byte *to, const std::byte *from, const backend::Rect &rect,
               CopyHints hints) {
    const bool long_runs = rect.width >= chunk_bytes;
    const bool streams = long_runs && hints.target_unused_by_cores;
    const bool demotes = long_runs && hints.device_writes_source &&
                         rect.width * rect.rows <= largest_cached_share * pool.width();
    for_each_run(pool, rect,
                 [=](std::size_t to_offset, std::size_t from_offset, std::size_t bytes) {
                     if (streams)
                         copy_past_cache(to + to_offset, from + from_offset, bytes);
                     else
                         std::memcpy(to + to_offset, from + from_offset, bytes);
                     if (demotes)
                         demote(from + from_offset, bytes);
                 });
}

void zero_rect(WorkerPool &pool, std::byte *to, const backend::Rect &rect) {
    for_each_run(pool, rect, [&](std::size_t offset, std::size_t, std::size_t bytes) {
        std::memset(to + offset, 0, bytes);
    });
}

} // namespace ctrl
