// Whether this process writes a trace. Every hook tests this, and does nothing else if not.
#pragma once

namespace ctrl::trace {

class Recorder;

// Part of the one runtime, set before its threads start. It stands apart so that a test is one
// load.
[[gnu::visibility("hidden")]] inline Recorder *recorder = nullptr;

[[gnu::always_inline]] inline bool on() {
    return __builtin_expect(recorder != nullptr, false);
}

} // namespace ctrl::trace
