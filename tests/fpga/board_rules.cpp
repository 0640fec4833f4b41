// Rules of Intel's boards that its emulator does not enforce. These functions stand between the
// plugin and the real driver, note what breaks a rule, and pass every call on.
#include "fpga/fixture.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <mutex>
#include <utility>

namespace {

struct Breaches {
    std::mutex mutex;
    std::vector<std::string> texts;
};

Breaches &breaches() {
    static Breaches &all = *std::make_unique<Breaches>().release();
    return all;
}

void require(bool holds, const std::string &rule) {
    const std::lock_guard lock(breaches().mutex);
    if (!holds)
        breaches().texts.push_back(rule);
}

void check_dma(const void *host, std::size_t offset, std::size_t bytes) {
    require(bytes < 1024 || (reinterpret_cast<std::uintptr_t>(host) | offset) % 64 == 0,
            "a transfer of " + std::to_string(bytes) + " bytes is not aligned for DMA");
}

void check_rect(const void *host, const size_t *origin, const size_t *region, size_t pitch,
                size_t host_pitch) {
    check_dma(host, origin[0] | pitch | host_pitch, region[0]);
}

} // namespace

std::vector<std::string> ctrl::test::take_broken_rules() {
    const std::lock_guard lock(breaches().mutex);
    return std::exchange(breaches().texts, {});
}

#define REAL(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))
#define EVENTS cl_uint count, const cl_event *waits, cl_event *event

#pragma GCC visibility push(default)
extern "C" {

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t bytes, const void *host, EVENTS) {
    check_dma(host, offset, bytes);
    return REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, bytes, host, count, waits,
                                      event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t bytes, void *host, EVENTS) {
    check_dma(host, offset, bytes);
    return REAL(clEnqueueReadBuffer)(queue, buffer, blocking, offset, bytes, host, count, waits,
                                     event);
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                               const size_t *origin, const size_t *host_origin,
                               const size_t *region, size_t pitch, size_t slice, size_t host_pitch,
                               size_t host_slice, void *host, EVENTS) {
    check_rect(host, origin, region, pitch, host_pitch);
    return REAL(clEnqueueReadBufferRect)(queue, buffer, blocking, origin, host_origin, region,
                                         pitch, slice, host_pitch, host_slice, host, count, waits,
                                         event);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                const size_t *origin, const size_t *host_origin,
                                const size_t *region, size_t pitch, size_t slice, size_t host_pitch,
                                size_t host_slice, const void *host, EVENTS) {
    check_rect(host, origin, region, pitch, host_pitch);
    return REAL(clEnqueueWriteBufferRect)(queue, buffer, blocking, origin, host_origin, region,
                                          pitch, slice, host_pitch, host_slice, host, count, waits,
                                          event);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const size_t *offset, const size_t *global, const size_t *local,
                              EVENTS) {
    std::array<char, 256> attributes{};
    clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, attributes.size(), attributes.data(), nullptr);
    if (std::string_view(attributes.data()).find("max_global_work_dim(0)") !=
        std::string_view::npos)
        require(rank == 1 && !offset && global[0] == 1 && local && local[0] == 1,
                "a task has sizes of 1");
    require(count == 0, "a command is enqueued only when it is ready");
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, global, local, count, waits,
                                        event);
}
}
#pragma GCC visibility pop
