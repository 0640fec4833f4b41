#include "devices.hpp"

#include <ctrl/controller.h>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstring>
#include <vector>

namespace ctrl::cli {
namespace {

std::vector<CtrlDeviceInfo> list_devices() {
    std::vector<CtrlDeviceInfo> devices(Ctrl_ListDevices(nullptr, 0));
    Ctrl_ListDevices(devices.data(), static_cast<int>(devices.size()));
    return devices;
}

void print_json(const std::vector<CtrlDeviceInfo> &devices) {
    auto list = nlohmann::ordered_json::array();
    for (const CtrlDeviceInfo &device : devices) {
        if (device.problem)
            list.push_back({{"name", device.name}, {"problem", device.problem}});
        else
            list.push_back({{"name", device.name},
                            {"model", device.model},
                            {"memory", device.memory},
                            {"units", device.units},
                            {"emulator", device.emulator},
                            {"shares_host_memory", device.shares_host_memory}});
    }
    // A driver's texts need not be UTF-8.
    fmt::print("{}\n", list.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

void print_table(const std::vector<CtrlDeviceInfo> &devices) {
    constexpr double gibibyte = 1 << 30;
    std::size_t width = std::strlen("DEVICE");
    for (const CtrlDeviceInfo &device : devices)
        width = std::max(width, std::strlen(device.name));

    fmt::print("{:<{}}  {:>5}  {:>10}  {}\n", "DEVICE", width, "UNITS", "MEMORY", "MODEL");
    for (const CtrlDeviceInfo &device : devices)
        if (!device.problem)
            fmt::print("{:<{}}  {:>5}  {:>6.1f} GiB  {}{}\n", device.name, width, device.units,
                       static_cast<double>(device.memory) / gibibyte, device.model,
                       device.emulator ? " (emulator)" : "");
    for (const CtrlDeviceInfo &device : devices)
        if (device.problem)
            fmt::print("{:<{}}  unavailable: {}\n", device.name, width, device.problem);
}

} // namespace

void print_devices(bool as_json) {
    if (as_json)
        print_json(list_devices());
    else
        print_table(list_devices());
}

} // namespace ctrl::cli
