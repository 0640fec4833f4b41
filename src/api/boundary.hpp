// Where exceptions stop, and become what the error mode asks for.
#pragma once

#include "runtime/runtime.hpp"

namespace ctrl {

// For the exception being handled: "file:line: call of 'subject': cause". The users of an
// interpreter never wrote a call by its name in C.
[[gnu::cold]] inline Error error_of_call(CtrlSite site, std::string_view call,
                                         const char *subject) {
    if (error_mode() == CTRL_ERRORS_HOSTED && (call.starts_with("hit") || call.find("trl_") == 1))
        call = {};
    std::string context(call);
    if (subject)
        context += fmt::format("{}'{}'", call.empty() ? "" : " of ", subject);
    if (site.file)
        context = to_string(site) + (context.empty() ? "" : ": ") + context;
    return current_error(context, CTRL_ERROR_DEVICE);
}

// Runs body(runtime) for the API call that the user wrote as `call`.
template <class Body>
CtrlStatus guarded(CtrlSite site, const char *call, Body &&body, const char *subject = nullptr) {
    try {
        body(Runtime::for_call());
        return CTRL_OK;
    } catch (...) {
        return report(error_of_call(site, call, subject));
    }
}

template <class T>
T *required(T *pointer, const char *what) {
    if (!pointer)
        raise(CTRL_ERROR_INVALID, "{} is NULL", what);
    return pointer;
}

template <class T>
std::span<T> listed(T *items, int count) {
    if (count < 0 || (count > 0 && !items))
        raise(CTRL_ERROR_INVALID, "a list of {} is NULL, or its count is negative", count);
    return {items, static_cast<std::size_t>(count)};
}

inline Controller &checked(PCtrl ctrl) {
    if (!ctrl)
        raise(CTRL_ERROR_INVALID, "the controller is NULL: check that Ctrl_Open succeeded");
    if (ctrl->destroyed.load(std::memory_order_relaxed))
        raise(CTRL_ERROR_INVALID, "the controller has been destroyed");
    return *ctrl;
}

} // namespace ctrl
