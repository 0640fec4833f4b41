// The devices that tests run on.
#pragma once

#include <ctrl/controller.h>

#include <iosfwd>
#include <string>
#include <vector>

namespace ctrl::test {

// What a test is run on, and the name that it gets from that.
struct Target {
    std::string device;
    CtrlPolicy policy;
};

void PrintTo(const Target &target, std::ostream *out);

// Adds a folder to CTRL_BACKEND_PATH. Both must come before the first call of libctrl.
void add_backend_folder(const std::string &folder);
void add_mock_backend();

// All that Ctrl_ListDevices reports.
std::vector<CtrlDeviceInfo> list_devices();

// The names in CTRL_TEST_DEVICES, a comma list. This does not call libctrl.
std::vector<std::string> named_devices();

// Those, or else the names of every device, the mocks included.
const std::vector<std::string> &devices_under_test();

} // namespace ctrl::test
