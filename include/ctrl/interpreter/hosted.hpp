// The error mode in which a binding calls libctrl.
#pragma once

#include <ctrl/error.h>

namespace ctrl::interpreter {

// While one exists, its thread's errors do not end the process.
class Hosted {
  public:
    Hosted() = default;
    Hosted(const Hosted &) = delete;
    Hosted &operator=(const Hosted &) = delete;
    ~Hosted() { Ctrl_SetThreadErrorMode(outer_); }

  private:
    CtrlErrorMode outer_ = Ctrl_SetThreadErrorMode(CTRL_ERRORS_HOSTED);
};

} // namespace ctrl::interpreter
