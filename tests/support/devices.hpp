// The devices that tests run on.
#pragma once

#include <ctrl/controller.h>

#include <string>
#include <vector>

namespace ctrl::test {

// Adds a folder to CTRL_BACKEND_PATH. Both must come before the first call of libctrl.
void add_backend_folder(const std::string &folder);
void add_mock_backend();

// All that Ctrl_ListDevices reports.
std::vector<CtrlDeviceInfo> list_devices();

// The names in CTRL_TEST_DEVICES, a comma list, or else of every device, the mocks included.
const std::vector<std::string> &devices_under_test();

} // namespace ctrl::test
