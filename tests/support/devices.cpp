#include "support/devices.hpp"

#include "support/paths.hpp"

#include <cctype>
#include <cstdlib>
#include <sstream>

namespace ctrl::test {
namespace {

std::vector<std::string> choose_devices() {
    add_mock_backend();
    std::vector<std::string> names = named_devices();
    if (names.empty())
        for (const CtrlDeviceInfo &device : list_devices())
            if (!device.problem)
                names.emplace_back(device.name);
    return names;
}

} // namespace

void PrintTo(const Target &target, std::ostream *out) {
    for (const char letter : target.device)
        if (std::isalnum(letter))
            *out << letter;
    *out << (target.policy == CTRL_POLICY_SYNC ? "_sync" : "_async");
}

void add_backend_folder(const std::string &folder) {
    const char *path = std::getenv("CTRL_BACKEND_PATH");
    setenv("CTRL_BACKEND_PATH", (path ? path + (":" + folder) : folder).c_str(), 1);
}

void add_mock_backend() {
    add_backend_folder(program_folder() / BIN_TO_MOCK);
}

std::vector<CtrlDeviceInfo> list_devices() {
    std::vector<CtrlDeviceInfo> devices(Ctrl_ListDevices(nullptr, 0));
    Ctrl_ListDevices(devices.data(), static_cast<int>(devices.size()));
    return devices;
}

std::vector<std::string> named_devices() {
    std::vector<std::string> names;
    if (const char *chosen = std::getenv("CTRL_TEST_DEVICES")) {
        std::istringstream list(chosen);
        for (std::string name; std::getline(list, name, ',');)
            names.push_back(name);
    }
    return names;
}

const std::vector<std::string> &devices_under_test() {
    static const std::vector<std::string> names = choose_devices();
    return names;
}

} // namespace ctrl::test
