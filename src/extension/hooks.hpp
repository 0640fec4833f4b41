// What a layer has installed for the whole process, and the mark of its stand-ins.
#pragma once

#include <ctrl/extension.hpp>

#include <atomic>

namespace ctrl::extension {

// Part of the one runtime. It stands apart because a fatal error may come before that exists.
inline std::atomic<Hooks *> installed_hooks{nullptr};

inline Hooks *hooks() {
    return installed_hooks.load(std::memory_order_acquire);
}

bool is_stand_in(const CtrlView &view);

} // namespace ctrl::extension
