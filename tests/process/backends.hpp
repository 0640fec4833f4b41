// Tests that start a process for a device of each backend, under each policy.
#pragma once

#include "process/child.hpp"

namespace ctrl::test {

// The devices in CTRL_TEST_DEVICES, or else the first that each backend might have.
inline std::vector<Target> backend_targets(std::initializer_list<CtrlPolicy> policies) {
    std::vector<std::string> devices = named_devices();
    if (devices.empty())
        devices = {"cpu", "mock:0", "cuda:0", "opencl:0", "fpga:0"};
    std::vector<Target> targets;
    for (const std::string &device : devices)
        for (const CtrlPolicy policy : policies)
            targets.push_back({device, policy});
    return targets;
}

class OnBackend : public testing::TestWithParam<Target> {
  protected:
    void SetUp() override {
        // The parent has no threads, and a fresh start would look for the device again.
        GTEST_FLAG_SET(death_test_style, "fast");
        if (!is_present(GetParam().device))
            GTEST_SKIP() << "there is no " << GetParam().device;
    }

    static PCtrl open(CtrlPolicy policy = GetParam().policy) {
        return Ctrl_Open(GetParam().device.c_str(), policy);
    }
};

} // namespace ctrl::test

#define BACKEND_SUITE_UNDER(Name, ...)                                                  \
    class Name : public OnBackend {};                                                   \
    INSTANTIATE_TEST_SUITE_P(, Name, testing::ValuesIn(backend_targets({__VA_ARGS__})), \
                             testing::PrintToStringParamName())
#define BACKEND_SUITE(Name) BACKEND_SUITE_UNDER(Name, CTRL_POLICY_SYNC, CTRL_POLICY_ASYNC)
