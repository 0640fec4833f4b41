// Bringing data into a core's own caches early, or keeping it out of them.
#pragma once

#include "support/spin.hpp"

#include <algorithm>
#include <cstring>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace ctrl {

// It is only a hint, so the bytes need not exist.
template <bool for_writing = false>
void prefetch(const void *data, std::size_t bytes) {
    for (std::size_t offset = 0; offset < bytes; offset += cache_line)
        __builtin_prefetch(static_cast<const std::byte *>(data) + offset, for_writing);
}

inline void copy_past_cache(std::byte *to, const std::byte *from, std::size_t bytes) {
    std::size_t done = 0;
#if defined(__x86_64__)
    done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % cache_line);
    std::memcpy(to, from, done);
    for (; done + cache_line <= bytes; done += cache_line) {
        const auto *source = reinterpret_cast<const __m128i *>(from + done);
        auto *target = reinterpret_cast<__m128i *>(to + done);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < cache_line / sizeof(__m128i); i++)
            _mm_stream_si128(target + i, _mm_loadu_si128(source + i));
    }
    _mm_sfence();
#endif
    std::memcpy(to + done, from + done, bytes - done);
}

// Moves lines to the shared cache. Where the instruction is unknown, it is a no-op by its encoding.
inline void demote([[maybe_unused]] const std::byte *data, [[maybe_unused]] std::size_t bytes) {
#if defined(__x86_64__)
    for (std::size_t offset = 0; offset < bytes; offset += cache_line)
        asm volatile("cldemote %0" : : "m"(data[offset]));
#endif
}

} // namespace ctrl
