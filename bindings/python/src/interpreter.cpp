#include "interpreter.hpp"

#include <algorithm>
#include <deque>
#include <memory>

namespace binding {
namespace {

constexpr std::size_t max_causes = 16;
// libctrl cuts a very long message, which must still hold this.
constexpr std::size_t max_cause_text = 2000;

// The GIL guards it. It is never destroyed, since it would outlive the interpreter.
struct Errors {
    struct Cause {
        std::string text;
        nb::object exception;
    };

    nb::object device, compile, task;
    std::deque<Cause> causes; // of the failures that have not surfaced, oldest first

    static Errors &get() {
        static Errors &errors = *std::make_unique<Errors>().release();
        return errors;
    }

    [[nodiscard]] nb::handle type_of(CtrlStatus status) const {
        switch (status) {
        case CTRL_ERROR_INVALID:
            return PyExc_ValueError;
        case CTRL_ERROR_NO_MEMORY:
            return PyExc_MemoryError;
        case CTRL_ERROR_NO_KERNEL:
        case CTRL_ERROR_COMPILE:
            return compile;
        case CTRL_ERROR_TASK:
            return task;
        default:
            return device;
        }
    }

    nb::object take_cause(const std::string &message) {
        const auto found = std::ranges::find_if(
            causes, [&](const Cause &cause) { return message.find(cause.text) != message.npos; });
        if (found == causes.end())
            return {};
        nb::object exception = std::move(found->exception);
        causes.erase(found);
        return exception;
    }
};

nb::object make_error(nb::handle type, const std::string &text) {
    return invoke(type, nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace")));
}

// "ValueError: too low"
std::string describe(nb::handle exception) {
    std::string text = Py_TYPE(exception.ptr())->tp_name;
    try {
        const nb::object words = invoke(reinterpret_cast<PyObject *>(&PyUnicode_Type), exception);
        if (nb::len(words) > 0)
            text += ": " + path_of(words);
    } catch (const nb::python_error &) {
        text += ", which cannot be printed";
    }
    return text.substr(0, max_cause_text);
}

} // namespace

CtrlSite caller_site() {
    PyFrameObject *frame = PyEval_GetFrame();
    if (!frame)
        return {};
    const nb::object code = nb::steal(reinterpret_cast<PyObject *>(PyFrame_GetCode(frame)));
    const char *file = PyUnicode_AsUTF8(reinterpret_cast<PyCodeObject *>(code.ptr())->co_filename);
    if (!file)
        PyErr_Clear();
    return ctrl_lasting_site(file, PyFrame_GetLineNumber(frame));
}

void raise_last_error() {
    const CtrlStatus status = Ctrl_LastStatus();
    const std::string text = Ctrl_LastError();
    Errors &errors = Errors::get();
    const nb::object error = make_error(errors.type_of(status), text);
    if (status == CTRL_ERROR_TASK)
        if (nb::object cause = errors.take_cause(text); cause.is_valid())
            PyException_SetCause(error.ptr(), cause.release().ptr());
    PyErr_SetObject(error.type().ptr(), error.ptr());
    throw nb::python_error();
}

void raise_error(nb::handle type, const std::string &text) {
    PyErr_SetObject(type.ptr(), make_error(type, text).ptr());
    throw nb::python_error();
}

void fail_task(nb::handle exception) {
    const std::string text = describe(exception);
    ctrl_fail({}, "%s", text.c_str());
    auto &causes = Errors::get().causes;
    causes.push_back({text, nb::borrow(exception)});
    if (causes.size() > max_causes) {
        // Its end may run Python, so it leaves the list first.
        const Errors::Cause oldest = std::move(causes.front());
        causes.pop_front();
    }
}

std::string path_of(nb::handle path) {
    PyObject *bytes = nullptr;
    if (!PyUnicode_FSConverter(path.ptr(), &bytes))
        throw nb::python_error();
    return nb::steal<nb::bytes>(bytes).c_str();
}

void bind_errors(nb::module_ &module) {
    const auto add = [&](const std::string &name, nb::handle base, const char *doc) {
        const nb::object type = nb::steal(
            PyErr_NewExceptionWithDoc(("ctrl." + name).c_str(), doc, base.ptr(), nullptr));
        module.attr(name.c_str()) = type;
        return type;
    };
    const nb::object base = add("Error", PyExc_RuntimeError, "The base of libctrl's own errors.");
    Errors &errors = Errors::get();
    errors.device = add("DeviceError", base, "A device is absent, lost, or refused a command.");
    errors.compile = add("CompileError", base, "A kernel does not compile, or suit the device.");
    errors.task = add("TaskError", base, "A task failed. Its own exception is the __cause__.");
}

} // namespace binding
