// A plugin that finds no device.
#include <ctrl/backend.hpp>

namespace {

using namespace ctrl::backend;

struct Driverless : Backend {
    explicit Driverless(const Host & /*host*/) {}
    std::vector<DeviceInfo> enumerate() override {
        throw Error(CTRL_ERROR_NO_DEVICE, "the driver is missing");
    }
    std::unique_ptr<Device> open(int /*index*/) override { return {}; }
};

} // namespace

CTRL_BACKEND(Driverless);
