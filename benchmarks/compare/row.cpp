#include "row.hpp"

#include <ctrl/controller.h>
#include <support/device_names.hpp>

namespace bench {

void require_device(const std::string &backend) {
    for (const CtrlDeviceInfo &device : ctrl::listed_devices()) {
        if (!std::string_view(device.name).starts_with(backend))
            continue;
        if (device.problem)
            throw Unavailable("no " + backend + " device: " + device.problem);
        return;
    }
    throw Unavailable("libctrl was built without its " + backend + " backend");
}

} // namespace bench
