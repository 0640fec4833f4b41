// What the runtime's threads tell the writer of the trace.
#pragma once

#include "trace/format.hpp"

#include <span>

namespace ctrl::trace {

// A row of the timeline. The slices of one never overlap.
using Track = std::uint32_t;

// Arrows need a slice with an inside.
inline constexpr Nanoseconds shortest_slice = 8;

// It owns nothing: the recorder copies what it points to.
struct Event {
    enum class Type : std::uint8_t {
        track,   // `track` is called `name`, in the group `file`, whose rows are sorted by `amount`
        issue,   // the thread of `track` issued the request `serial` at `begin`
        failure, // that request failed or was dropped, for the reason in `name`
        run,     // it ran on `track`
        slice,   // a part of it did, before that
        help,    // a worker took part in it, or in other work if `serial` is 0
        stall,   // a user's thread waited or compiled, or a device loaded a binary
    };

    Type type{};
    Category category{};
    bool device_clock = false; // of a run: the device took its times
    Track track = 0;
    std::uint64_t serial = 0;
    Nanoseconds begin = 0, end = 0;
    std::uint64_t amount = 0; // a kernel's threads, or the bytes of a copy or a zeroing
    std::span<const std::uint64_t> after{};
    std::string_view name{};
    std::string_view file{};
    int line = 0;
    int priority = 0;
};

} // namespace ctrl::trace
