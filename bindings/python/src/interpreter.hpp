// The border between CPython and libctrl: the GIL, signals, call sites and errors.
#pragma once

#include <ctrl/dynamic.h>
#include <ctrl/interpreter/hosted.hpp>

#include <nanobind/nanobind.h>

#include <cxxabi.h>
#include <unistd.h>

#include <array>
#include <string>

namespace binding {

namespace nb = nanobind;

// Once the interpreter is ending, CPython answers another thread's request for the GIL with
// pthread_exit, which would abort the process in our frames. Such a thread sleeps instead.
template <class Step>
auto or_sleep(Step &&step) {
    try {
        return step();
    } catch (const abi::__forced_unwind &) {
        for (;;)
            pause();
    }
}

// Calls Python, which may give up the GIL.
template <class... Arguments>
nb::object invoke(nb::handle callable, const Arguments &...arguments) {
    const std::array<PyObject *, sizeof...(arguments)> list{arguments.ptr()...};
    PyObject *result = or_sleep(
        [&] { return PyObject_Vectorcall(callable.ptr(), list.data(), list.size(), nullptr); });
    if (!result)
        throw nb::python_error();
    return nb::steal(result);
}

// Returns call(), made with errors returned and without the GIL. Almost any call of libctrl may
// wait for a host task, and so for the GIL.
template <class Call>
auto unlocked(Call &&call) {
    struct Scope {
        PyThreadState *thread = PyEval_SaveThread();
        ~Scope() {
            or_sleep([&] { PyEval_RestoreThread(thread); });
        }
    } const scope;
    const ctrl::interpreter::Hosted hosted;
    return call();
}

constexpr double seconds_between_signal_checks = 0.05;

// Repeats ready(seconds) until it is true, or a signal's handler raises.
template <class Ready>
void wait_until(Ready &&ready) {
    while (!ready(seconds_between_signal_checks))
        if (PyErr_CheckSignals() != 0)
            throw nb::python_error();
}

// The line of Python that is running.
CtrlSite caller_site();

// Raises the calling thread's latest libctrl error.
[[noreturn]] void raise_last_error();
[[noreturn]] void raise_error(nb::handle type, const std::string &text);

// Makes a call that returns a status or a pointer, and raises its error.
template <class Call>
auto checked(Call &&call) {
    const auto result = unlocked(call);
    if (std::is_pointer_v<decltype(result)> ? !result : !!result)
        raise_last_error();
    return result;
}

// Fails the running host task with this exception, which becomes the cause of the TaskError.
void fail_task(nb::handle exception);

// A str, bytes or os.PathLike as the file system spells it.
std::string path_of(nb::handle path);

void bind_errors(nb::module_ &module);

} // namespace binding
