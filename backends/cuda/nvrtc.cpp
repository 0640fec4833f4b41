#include "cuda/nvrtc.hpp"

#include "support/raise.hpp"

#include <ctrl/backend.hpp>

#include <fmt/core.h>

#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace ctrl::cuda {
namespace {

namespace fs = std::filesystem;

// The defaults keep division and square roots correctly rounded, and subnormal numbers. A body is
// one line of expanded macros, which brief diagnostics do not quote.
constexpr std::array options{"--std=c++20", "--device-as-default-execution-space",
                             "--brief-diagnostics=true", "--disable-warnings", "--device-int128"};

// The library of the toolkit that this was built with, or else one of that name. It stays loaded.
void *library() {
    static void *const handle = [] {
        const fs::path path = CTRL_NVRTC_PATH;
        void *found = dlopen(path.c_str(), RTLD_LAZY);
        if (!found)
            found = dlopen(path.filename().c_str(), RTLD_LAZY);
        if (!found)
            raise(CTRL_ERROR_COMPILE,
                  "NVRTC cannot be loaded ({}): install it, or add its "
                  "folder to LD_LIBRARY_PATH",
                  dlerror());
        return found;
    }();
    return handle;
}

template <class Function>
Function *find(const char *name) {
    void *const address = dlsym(library(), name);
    if (!address)
        raise(CTRL_ERROR_COMPILE, "NVRTC has no function {}", name);
    return reinterpret_cast<Function *>(address);
}

#define CTRL_NVRTC(function) find<decltype(function)>(#function)

void check(nvrtcResult result) {
    if (result != NVRTC_SUCCESS)
        raise(result == NVRTC_ERROR_OUT_OF_MEMORY ? CTRL_ERROR_NO_MEMORY : CTRL_ERROR_COMPILE,
              "NVRTC failed: {}", CTRL_NVRTC(nvrtcGetErrorString)(result));
}

// The newest architecture that both the compiler and the device know, if there is one.
int architecture_for(int capability) {
    int count = 0;
    check(CTRL_NVRTC(nvrtcGetNumSupportedArchs)(&count));
    std::vector<int> known(count);
    check(CTRL_NVRTC(nvrtcGetSupportedArchs)(known.data()));
    std::erase_if(known, [&](int architecture) { return architecture > capability; });
    if (known.empty())
        raise(CTRL_ERROR_COMPILE,
              "this NVRTC does not support compute capability {}.{}: "
              "build libctrl with an older CUDA toolkit",
              capability / 10, capability % 10);
    return *std::max_element(known.begin(), known.end());
}

std::string output(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, std::size_t *),
                   nvrtcResult (*get)(nvrtcProgram, char *)) {
    std::size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    check(get(program, bytes.data()));
    return bytes;
}

std::string messages(nvrtcProgram program) {
    std::string log =
        output(program, CTRL_NVRTC(nvrtcGetProgramLogSize), CTRL_NVRTC(nvrtcGetProgramLog));
    log.erase(log.find_last_not_of(std::string_view("\n\0", 2)) + 1);
    if (log.find("is undefined") != std::string::npos)
        log += "\nA body sees the types and functions of its own file that stand before it in "
               "Ctrl_NewType, CTRL_DECLARE or CTRL_FUNCTION.";
    return log;
}

} // namespace

std::string compiler_identity() {
    // A file's size and date tell its versions apart without the cost of loading it. Where it is
    // absent, the major version in its name is all that is known.
    const fs::path path = CTRL_NVRTC_PATH;
    std::error_code error;
    std::string identity = fmt::format("{} {} {}", path.native(), fs::file_size(path, error),
                                       fs::last_write_time(path, error).time_since_epoch().count());
    for (const char *option : options)
        identity.append(" ").append(option);
    return identity;
}

std::string compile(const std::string &source, int capability) {
    // For a device newer than the compiler, the driver finishes the job from PTX.
    const int architecture = architecture_for(capability);
    const bool native = architecture == capability;
    const std::string target = fmt::format("-arch={}_{}", native ? "sm" : "compute", architecture);
    std::vector<const char *> arguments(options.begin(), options.end());
    arguments.push_back(target.c_str());

    nvrtcProgram program = nullptr;
    const auto destroy = CTRL_NVRTC(nvrtcDestroyProgram);
    check(CTRL_NVRTC(nvrtcCreateProgram)(&program, source.c_str(), "kernel", 0, nullptr, nullptr));
    const std::unique_ptr<nvrtcProgram, decltype(destroy)> owner(&program, destroy);

    const nvrtcResult result = CTRL_NVRTC(nvrtcCompileProgram)(
        program, static_cast<int>(arguments.size()), arguments.data());
    if (result != NVRTC_SUCCESS)
        if (const std::string log = messages(program); !log.empty())
            throw backend::Error(CTRL_ERROR_COMPILE, log);
    check(result);
    return native ? output(program, CTRL_NVRTC(nvrtcGetCUBINSize), CTRL_NVRTC(nvrtcGetCUBIN))
                  : output(program, CTRL_NVRTC(nvrtcGetPTXSize), CTRL_NVRTC(nvrtcGetPTX));
}

} // namespace ctrl::cuda
