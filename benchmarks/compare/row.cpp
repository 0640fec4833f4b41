#include "row.hpp"

#include <ctrl/controller.h>

namespace bench {

void require_device(const std::string &backend) {
    std::vector<CtrlDeviceInfo> devices(Ctrl_ListDevices(nullptr, 0));
    Ctrl_ListDevices(devices.data(), devices.size());
    for (const CtrlDeviceInfo &device : devices) {
        if (!std::string_view(device.name).starts_with(backend))
            continue;
        if (device.problem)
            throw Unavailable("no " + backend + " device: " + device.problem);
        return;
    }
    throw Unavailable("libctrl was built without its " + backend + " backend");
}

} // namespace bench
