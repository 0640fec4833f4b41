// One binary on one board.
#pragma once

#include "fpga/format/binary.hpp"
#include "opencl/context.hpp"

#include <map>
#include <mutex>

namespace ctrl::fpga {

// Any thread may call `prepare`; the rest is for the device's thread.
class Program {
  public:
    // The binary has been verified.
    Program(const opencl::Context &context, std::string file_name, Binary binary);

    // Does what can be done while another binary is loaded: with Intel's runtime, all of it.
    void prepare();

    // For when the board is about to hold it, and when it no longer will.
    void load();
    void unload();

    // Of a loaded program. A name may pick one of AMD's compute units, as kernel:{unit}.
    const cl::Kernel &kernel(const std::string &name);

    const std::string name;
    const Binary binary;
    cl_uint runs = 0; // numbers them, for stopping endless kernels

  private:
    const opencl::Context &context_;
    // XRT has one program at a time. Intel's are kept: the emulator never ends an autorun kernel,
    // so each new program would take another of its threads for good.
    const bool transient_;
    std::mutex mutex_;
    cl::Program program_;
    std::map<std::string, cl::Kernel> kernels_;
};

} // namespace ctrl::fpga
