#include "opencl/program.hpp"

#include "common/binary_cache.hpp"

#include <optional>

namespace ctrl::opencl {
namespace {

void build_for(const Context &context, const cl::Program &program, const std::string &options) {
    const cl_int code = program.build(context.device(), options.c_str());
    if (code != CL_BUILD_PROGRAM_FAILURE)
        return check(code, "build the program");
    std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(context.device());
    log.erase(log.find_last_not_of(" \n") + 1);
    throw backend::Error(CTRL_ERROR_COMPILE, log.empty() ? describe(code) : log);
}

} // namespace

cl::Program compile(const Context &context, const std::string &source, const std::string &options) {
    auto program = make<cl::Program>("read the source", context.get(), source, false);
    build_for(context, program, options);
    return program;
}

std::string binary_of(const cl::Program &program) {
    const std::vector<unsigned char> binary = query<CL_PROGRAM_BINARIES>(program).at(0);
    return {binary.begin(), binary.end()};
}

cl::Program load(const Context &context, std::string_view binary, const std::string &options) {
    const cl::Program::Binaries binaries{{binary.begin(), binary.end()}};
    auto program = make<cl::Program>("load the binary", context.get(),
                                     std::vector{context.device()}, binaries, nullptr);
    build_for(context, program, options);
    return program;
}

cl::Program build(const Context &context, const std::string &source, const std::string &options) {
    const cl::Device &device = context.device();
    const cl::Platform platform(query<CL_DEVICE_PLATFORM>(device));
    std::optional<cl::Program> compiled;
    const std::string binary = common::BinaryCache().get(
        {source, options, query<CL_DEVICE_NAME>(device), query<CL_DEVICE_VERSION>(device),
         query<CL_DRIVER_VERSION>(device), query<CL_PLATFORM_VERSION>(platform)},
        [&] { return binary_of(compiled.emplace(compile(context, source, options))); });
    if (compiled)
        return *compiled;
    try {
        return load(context, binary, options);
    } catch (const backend::Error &) {
        // A driver may change, or give no binary, without changing its version.
        return compile(context, source, options);
    }
}

} // namespace ctrl::opencl
