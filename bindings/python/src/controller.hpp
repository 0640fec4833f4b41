// ctrl.Controller, and the list of devices.
#pragma once

#include "lifetime.hpp"

namespace binding {

// An open controller. The GIL guards it.
class Queue final : public Resource {
  public:
    Queue(PCtrl handle, bool synchronous);

    // NULL once it is closed.
    [[nodiscard]] PCtrl handle() const { return handle_; }
    // Raises if it is closed.
    [[nodiscard]] PCtrl open_handle() const;

    // Ends a call that has issued a request.
    void issued(CtrlSite site);
    void sync(CtrlSite site);
    void close(CtrlSite site);

    bool await(double seconds) override;
    void finish() override;

    const CtrlDeviceInfo device;

  private:
    PCtrl handle_;
    // libctrl's own sync policy would wait where Ctrl-C cannot reach it.
    const bool synchronous_;
    const pid_t process_ = getpid(); // a fork's child has no use of it
};

// Tiles share the queue, since a failure must surface where it was issued.
struct Controller {
    std::shared_ptr<Queue> queue;
};

// Serves the waits on tiles that no open controller has used.
PCtrl spare_controller();

nb::class_<Controller> bind_controller(nb::module_ &module);

} // namespace binding
