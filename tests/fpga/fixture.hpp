// The fixture of the tests that drive a vendor's runtime, under each policy.
#pragma once

#include "fpga/kernels/prototypes.h"

#include <gmock/gmock.h>

namespace ctrl::test {

using Ints = std::vector<int>;

// What the driver has been asked that a board would refuse, or do slowly. See board_rules.cpp.
std::vector<std::string> take_broken_rules();

class OnFpga : public testing::TestWithParam<CtrlPolicy> {
  protected:
    // Each program defines this. It sets the environment, and returns the runtime's name.
    static const char *choose_runtime();

    void SetUp() override;
    void TearDown() override;

    // One that holds first, first + 1, ...; or zeros. The fixture frees it.
    HitTile_int make(HitShape shape, std::optional<int> first = {});
    static Ints values(const HitTile_int &tile);
    static Ints sequence(int count, int first, int step = 1);

    // Syncs, and returns the lines of CTRL_FPGA_LOG since the last call that begin with `verb`,
    // without it.
    std::vector<std::string> log(const std::string &verb);

    // The error of a launch that returned `status`, whichever call reports it; empty if none.
    std::string failure(CtrlStatus status);

    PCtrl ctrl = nullptr;
    const Ctrl_Thread one = Ctrl_Threads(1);

  private:
    std::vector<HitTile_int> tiles_;
    std::string known_error_;
};

} // namespace ctrl::test

#define FPGA_SUITE(Name)                                                                   \
    class Name : public OnFpga {};                                                         \
    INSTANTIATE_TEST_SUITE_P(, Name, testing::Values(CTRL_POLICY_SYNC, CTRL_POLICY_ASYNC), \
                             [](const auto &each) { return each.index == 0 ? "sync" : "async"; })
