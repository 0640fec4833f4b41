#include "opencl/discovery.hpp"

#include "support/raise.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace ctrl::opencl {
namespace {

// Only for ranking. OpenCL does not tell how wide a compute unit is, and Intel's are the narrow
// ones.
double peak_gflops(const cl::Device &device, int units) {
    constexpr cl_uint intel = 0x8086;
    const int lanes = query<CL_DEVICE_VENDOR_ID>(device) == intel ? 8 : 64;
    return units * lanes * 2 * (query<CL_DEVICE_MAX_CLOCK_FREQUENCY>(device) * 1e-3);
}

backend::DeviceInfo describe_device(const cl::Device &device, Family family, int platform) {
    backend::DeviceInfo info;
    info.model = query<CL_DEVICE_NAME>(device);
    info.memory = query<CL_DEVICE_GLOBAL_MEM_SIZE>(device);
    info.units = static_cast<int>(query<CL_DEVICE_MAX_COMPUTE_UNITS>(device));
    info.platform = platform;
    info.emulator = family == Family::intel_fpga_emulator;
    if (family == Family::general) {
        info.shares_host_memory = query<CL_DEVICE_HOST_UNIFIED_MEMORY>(device);
        if (!(query<CL_DEVICE_TYPE>(device) & CL_DEVICE_TYPE_CPU))
            info.peak_gflops = peak_gflops(device, info.units);
    }
    return info;
}

// Khronos' loader cuts this variable at its first colon, in place, and child processes would then
// lack the other drivers.
std::vector<cl::Platform> list_platforms() {
    char *drivers = std::getenv("OCL_ICD_FILENAMES");
    const std::string whole = drivers ? drivers : "";
    std::vector<cl::Platform> platforms;
    const cl_int code = cl::Platform::get(&platforms);
    if (drivers && whole != drivers)
        whole.copy(drivers, whole.size());
    if (code != CL_PLATFORM_NOT_FOUND_KHR)
        check(code, "list its platforms");
    return platforms;
}

} // namespace

Family family_of(std::string_view platform_name) {
    if (platform_name.starts_with("Intel(R) FPGA Emulation"))
        return Family::intel_fpga_emulator;
    if (platform_name.starts_with("Intel(R) FPGA") || platform_name.starts_with("Altera"))
        return Family::intel_fpga;
    return platform_name.starts_with("Xilinx") ? Family::xilinx : Family::general;
}

std::vector<FoundDevice> find_devices(Wanted wanted) {
    const std::vector<cl::Platform> platforms = list_platforms();
    std::vector<FoundDevice> found;
    std::string problems;
    for (int index = 0; index < std::ssize(platforms); index++) {
        try {
            const Family family = family_of(query<CL_PLATFORM_NAME>(platforms[index]));
            if ((family == Family::general) != (wanted == Wanted::general))
                continue;
            std::vector<cl::Device> devices;
            check(platforms[index].getDevices(CL_DEVICE_TYPE_ALL, &devices), "list its devices");
            for (const cl::Device &device : devices)
                found.push_back({device, family, describe_device(device, family, index)});
        } catch (const backend::Error &error) {
            problems += fmt::format("; on platform {}, {}", index, error.what());
        }
    }
    if (found.empty())
        raise(CTRL_ERROR_NO_DEVICE, "no installed OpenCL driver offers {}{}",
              wanted == Wanted::fpga ? "an FPGA" : "a GPU or CPU", problems);
    return found;
}

} // namespace ctrl::opencl
