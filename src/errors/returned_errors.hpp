// For the parts of the library that call its own C API.
#pragma once

#include <ctrl/error.h>

namespace ctrl {

// While it lives, the calling thread's calls to libctrl return their errors.
class ReturnedErrors {
  public:
    ReturnedErrors() = default;
    ReturnedErrors(const ReturnedErrors &) = delete;
    ~ReturnedErrors() { Ctrl_SetThreadErrorMode(before_); }

  private:
    CtrlErrorMode before_ = Ctrl_SetThreadErrorMode(CTRL_ERRORS_HOSTED);
};

} // namespace ctrl
