#include "host/host_copy.hpp"

#include <algorithm>
#include <cstring>

namespace ctrl {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{64} << 10;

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
    if (total < 4 * chunk_bytes)
        return do_bytes(0, total);
    const std::size_t chunks = std::min<std::size_t>(total / chunk_bytes, 4 * pool.width());
    const std::size_t size = (total / chunks / cache_line + 1) * cache_line;
    pool.spread(chunks, [&](std::size_t chunk) {
        do_bytes(chunk * size, std::min(total, (chunk + 1) * size));
    });
}

} // namespace

void copy_rect(WorkerPool &pool, std::byte *to, const std::byte *from, const backend::Rect &rect) {
    for_each_run(pool, rect,
                 [&](std::size_t to_offset, std::size_t from_offset, std::size_t bytes) {
                     std::memcpy(to + to_offset, from + from_offset, bytes);
                 });
}

void zero_rect(WorkerPool &pool, std::byte *to, const backend::Rect &rect) {
    for_each_run(pool, rect, [&](std::size_t offset, std::size_t, std::size_t bytes) {
        std::memset(to + offset, 0, bytes);
    });
}

} // namespace ctrl
