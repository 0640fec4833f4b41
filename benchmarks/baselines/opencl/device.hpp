// What every hand-written OpenCL program needs: a device, a kernel, and arrays to move.
#pragma once

#include <CL/opencl.hpp>

#include <stdexcept>

namespace bench::opencl {

// Counts the FPGAs, or else all the other devices.
inline cl::Device find_device(bool fpga, size_t index) {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    std::vector<cl::Device> found;
    for (const cl::Platform &platform : platforms) {
        const std::string name = platform.getInfo<CL_PLATFORM_NAME>();
        if (fpga != (name.find("FPGA") != std::string::npos || name == "Xilinx"))
            continue;
        std::vector<cl::Device> devices;
        platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
        found.insert(found.end(), devices.begin(), devices.end());
    }
    return found.at(index);
}

struct Device {
    // `code` is source text, or for an FPGA a binary.
    Device(bool fpga, size_t index, const std::string &code, const char *name)
        : device(find_device(fpga, index)) {
        const cl::Program program =
            fpga ? cl::Program(context, {device}, cl::Program::Binaries{{code.begin(), code.end()}})
                 : cl::Program(context, code);
        try {
            program.build();
        } catch (const cl::BuildError &error) {
            throw std::runtime_error(error.getBuildLog().at(0).second);
        }
        kernel = cl::Kernel(program, name);
        group = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
    }

    // A kernel that asks for no work-group is a single task.
    template <class... Arguments>
    void launch(const cl::CommandQueue &queue, size_t rows, size_t cols, cl::Event *done,
                const Arguments &...arguments) {
        cl_uint index = 0;
        (kernel.setArg(index++, arguments), ...);
        if (group[0] == 0) {
            queue.enqueueNDRangeKernel(kernel, cl::NullRange, {1}, {1}, nullptr, done);
            return;
        }
        const cl::NDRange global((cols + group[0] - 1) / group[0] * group[0],
                                 (rows + group[1] - 1) / group[1] * group[1]);
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, {group[0], group[1]}, nullptr,
                                   done);
    }

    cl::Device device;
    cl::Context context{device};
    cl::Kernel kernel;
    cl::array<size_t, 3> group{};
};

// Mapped where the device shares the host's memory, and otherwise copied through pinned memory.
template <class T>
struct Array {
    Array(const Device &on, const cl::CommandQueue &queue, size_t count)
        : bytes(count * sizeof(T)), mapped(on.device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>()),
          pinned(on.context, CL_MEM_ALLOC_HOST_PTR, bytes),
          buffer(mapped ? pinned : cl::Buffer(on.context, CL_MEM_READ_WRITE, bytes)) {
        if (!mapped)
            host = static_cast<T *>(
                queue.enqueueMapBuffer(pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes));
    }

    // Fill the result, then send it.
    T *open(const cl::CommandQueue &queue) {
        if (mapped)
            host = static_cast<T *>(
                queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes));
        return host;
    }

    void send(const cl::CommandQueue &queue) {
        if (mapped)
            queue.enqueueUnmapMemObject(buffer, host);
        else
            queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, bytes, host);
    }

    // Wait for `fetched`, read `host`, then release it.
    void fetch(const cl::CommandQueue &queue, const std::vector<cl::Event> &after = {}) {
        if (mapped)
            host = static_cast<T *>(
                queue.enqueueMapBuffer(buffer, CL_FALSE, CL_MAP_READ, 0, bytes, &after, &fetched));
        else
            queue.enqueueReadBuffer(buffer, CL_FALSE, 0, bytes, host, &after, &fetched);
        queue.flush();
    }

    void release(const cl::CommandQueue &queue) {
        if (mapped)
            queue.enqueueUnmapMemObject(buffer, host);
    }

    size_t bytes;
    bool mapped;
    cl::Buffer pinned, buffer;
    T *host = nullptr;
    cl::Event fetched;
};

} // namespace bench::opencl
