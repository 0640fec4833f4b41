// The hand-written OpenCL programs as peers, and the devices that they and we both run on.
#pragma once

#include "row.hpp"

#include <ctrl/controller.h>

namespace bench {

struct OpenclDevice {
    std::string name; // as Ctrl_Open takes it
    bool fpga;
    int index;

    // `application` under `policy`, which we should match to within 2%.
    Peer peer(const std::string &application, CtrlPolicy policy, std::vector<int64_t> sizes,
              std::string_view input) const;
};

// Each OpenCL device, and the first board of Intel's FPGA emulator. Throws Unavailable if there is
// none.
std::vector<OpenclDevice> opencl_devices();

inline const char *name_of(CtrlPolicy policy) {
    return policy == CTRL_POLICY_SYNC ? "sync" : "async";
}

// The tiles that our Sobel has for each plane's input, and for its output.
inline int sobel_buffers(CtrlPolicy policy) {
    return policy == CTRL_POLICY_SYNC ? 1 : 2;
}

} // namespace bench
