// What is behind a controller.
#pragma once

#include <ctrl/controller.h>

#include <string>
#include <vector>

namespace bench {

// The names of a group's members, without their weights, or the one name of a device.
std::vector<std::string> members_of(PCtrl ctrl);

bool is_one_device_of(PCtrl ctrl, const std::string &backend);

// Bytes a second, added over the members, on so much data or on enough to defeat their caches.
double memory_bandwidth(PCtrl ctrl, double footprint);

} // namespace bench
