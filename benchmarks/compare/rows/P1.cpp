// From Python: add two small NumPy arrays on an OpenCL device and read the result, against
// PyOpenCL.
#include <compare/add_kernel.hpp>
#include <compare/opencl_peer.hpp>
#include <compare/peer.hpp>

namespace bench {

void run_P1(const Bench &bench) {
    const AddKernel add("float", 256);
    const int64_t calls = bench.quick ? 10 : 2000;
    for (const OpenclDevice &device : opencl_devices()) {
        if (device.fpga)
            continue;
        const std::string input = add.path() + "\n" + device.name;
        const auto side = [&](const char *library) {
            return baseline("python", library, {add.length, calls}, input);
        };
        bench.measure(
            {"Python: 256 floats on " + device.name,
             calls,
             "call",
             side("ctrl")(),
             {{"PyOpenCL", 2, side("pyopencl")}, {"PyOpenCL's arrays", 2, side("pyopencl.array")}},
             [&](std::string_view found) { add.check(found); }});
    }
}

} // namespace bench
