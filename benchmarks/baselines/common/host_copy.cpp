#include "host_copy.hpp"

#include <algorithm>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace bench {
namespace {

constexpr size_t cache_line = 64;

void copy_streaming(char *to, const char *from, size_t bytes) {
    size_t done = 0;
#ifdef __SSE2__
    done = std::min(bytes, -reinterpret_cast<uintptr_t>(to) % cache_line);
    std::memcpy(to, from, done);
    for (; done + cache_line <= bytes; done += cache_line)
        for (size_t at = done; at < done + cache_line; at += sizeof(__m128i))
            _mm_stream_si128(reinterpret_cast<__m128i *>(to + at),
                             _mm_loadu_si128(reinterpret_cast<const __m128i *>(from + at)));
    _mm_sfence();
#endif
    std::memcpy(to + done, from + done, bytes - done);
}

} // namespace

std::set<int> thread_counts(int cores) {
    return {(cores + 3) / 4, (cores + 1) / 2, (3 * cores + 3) / 4, cores};
}

void HostCopy::copy(void *to, const void *from, size_t bytes) const {
    if (streaming)
        copy_streaming(static_cast<char *>(to), static_cast<const char *>(from), bytes);
    else
        std::memcpy(to, from, bytes);
}

void HostCopy::copy_together(void *to, const void *from, size_t bytes) const {
    const size_t share = (bytes / threads / cache_line + 1) * cache_line;
#pragma omp parallel for num_threads(threads) schedule(static)
    for (size_t first = 0; first < bytes; first += share)
        copy(static_cast<char *>(to) + first, static_cast<const char *>(from) + first,
             std::min(share, bytes - first));
}

std::vector<Setting> HostCopy::settings(int cores) {
    std::vector<Setting> settings;
    for (const int count : thread_counts(cores))
        for (const bool streams : {false, true})
            settings.push_back({std::to_string(count) + " threads, " +
                                    (streams ? "streaming stores" : "plain stores"),
                                [=, this] {
                                    *this = {count, streams};
                                }});
    return settings;
}

} // namespace bench
