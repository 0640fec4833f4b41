// Whether this process runs under CTRL_CHECK. Every hook tests this, and does nothing else if not.
#pragma once

namespace ctrl::checker {

// Part of the one runtime, set before its threads start. It stands apart so that a test is one
// load.
[[gnu::visibility("hidden")]] inline bool enabled = false;

[[gnu::always_inline]] inline bool on() {
    return __builtin_expect(enabled, false);
}

} // namespace ctrl::checker
