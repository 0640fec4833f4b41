#include "fpga/runtime/program.hpp"

#include "fpga/format/error.hpp"
#include "opencl/program.hpp"

#include <chrono>
#include <thread>

namespace ctrl::fpga {
namespace {

constexpr auto longest_release = std::chrono::seconds(5);

} // namespace

Program::Program(const opencl::Context &context, std::string file_name, Binary verified)
    : name(std::move(file_name)), binary(std::move(verified)), context_(context),
      transient_(binary.image.vendor == Vendor::amd) {}

void Program::prepare() {
    if (!transient_)
        load();
}

void Program::load() {
    const std::lock_guard lock(mutex_);
    if (program_())
        return;
    const bool for_a_cpu = binary.image.emulation && binary.image.vendor == Vendor::intel;
    const char *hint = for_a_cpu ? ", which must have been built on this kind of CPU and with this "
                                   "CL_CONFIG_CPU_TARGET_ARCH"
                                 : "";
    within(name + hint, [&] {
        cl::Program program = opencl::load(context_, binary.vendor_bytes());
        std::map<std::string, cl::Kernel> kernels;
        if (binary.manifest && binary.image.vendor == Vendor::intel)
            for (const KernelRecord &record : binary.manifest->kernels)
                for (const std::string &entry : {record.entry, record.stop_entry})
                    if (!record.autorun && !entry.empty())
                        kernels[entry] =
                            opencl::make<cl::Kernel>("find a kernel", program, entry.c_str());
        program_ = std::move(program);
        kernels_ = std::move(kernels);
    });
}

void Program::unload() {
    if (!transient_)
        return;
    const std::lock_guard lock(mutex_);
    kernels_.clear();
    // XRT's own thread lets go of a kernel, and so of its program, only after it has reported the
    // kernel's end. Until then XRT would refuse the next binary.
    const auto deadline = std::chrono::steady_clock::now() + longest_release;
    while (program_() && program_.getInfo<CL_PROGRAM_REFERENCE_COUNT>() > 1 &&
           std::chrono::steady_clock::now() < deadline)
        std::this_thread::sleep_for(std::chrono::microseconds(50));
    program_ = cl::Program();
}

const cl::Kernel &Program::kernel(const std::string &entry) {
    const std::lock_guard lock(mutex_);
    cl::Kernel &kernel = kernels_[entry];
    if (!kernel())
        kernel = opencl::make<cl::Kernel>("find the kernel " + entry, program_, entry.c_str());
    return kernel;
}

} // namespace ctrl::fpga
