// The names that Ctrl_Open takes.
#pragma once

#include "support/setting.hpp"

#include <ctrl/controller.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <vector>

namespace ctrl {

// Letter case and blanks around a name do not matter.
inline std::string normalised(std::string_view spec) {
    const std::locale &plain = std::locale::classic();
    return boost::to_lower_copy(boost::trim_copy(std::string(spec), plain), plain);
}

// The same, with CTRL_DEVICE in the place of "auto" if it is set.
inline std::string wanted_device(std::string_view spec) {
    const std::string name = normalised(spec), setting = setting_of("CTRL_DEVICE");
    return name == "auto" && !setting.empty() ? normalised(setting) : name;
}

inline std::vector<CtrlDeviceInfo> listed_devices() {
    std::vector<CtrlDeviceInfo> devices(Ctrl_ListDevices(nullptr, 0));
    Ctrl_ListDevices(devices.data(), static_cast<int>(devices.size()));
    return devices;
}

} // namespace ctrl
