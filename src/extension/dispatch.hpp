// Hands the calls that name a controller to its layer.
#pragma once

#include "api/boundary.hpp"
#include "extension/hooks.hpp"

namespace ctrl::extension {

// While it lives, this thread's calls go to the core, and their errors are fatal.
class Inside {
  public:
    Inside() = default;
    Inside(const Inside &) = delete;
    Inside &operator=(const Inside &) = delete;
    ~Inside() {
        now_ = before_;
        Ctrl_SetThreadErrorMode(mode_);
    }

    static bool now() { return now_; }

  private:
    static inline thread_local bool now_ = false;
    const bool before_ = std::exchange(now_, true);
    const CtrlErrorMode mode_ = Ctrl_SetThreadErrorMode(CTRL_ERRORS_FATAL);
};

// Whether a call on this controller is its layer's.
inline bool layered(PCtrl ctrl) {
    return ctrl && ctrl->layer && !Inside::now();
}

template <class Body>
[[gnu::noinline]] CtrlStatus in_layer(CtrlSite site, const char *call, Body body,
                                      const char *subject = nullptr) {
    const Inside inside;
    return guarded(
        site, call, [&](Runtime &) { body(); }, subject);
}

} // namespace ctrl::extension
