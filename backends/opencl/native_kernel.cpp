#include "opencl/native_kernel.hpp"

#include "common/device_source.hpp"
#include "common/variant.hpp"
#include "common/vector_types.hpp"
#include "opencl/program.hpp"
#include "support/raise.hpp"

#include <fmt/core.h>

#include <utility>

namespace ctrl::opencl {
namespace {

// Signedness aside, since the bits are the same and hosts often disregard it.
bool may_be(const CtrlType &type, std::string name) {
    name.erase(name.find_last_not_of("0123456789* ") + 1);
    constexpr std::array integers{"char", "short", "int", "long"};
    const bool real = type.type_class == CTRL_CLASS_REAL;
    if (common::is_one_of(name, {"float", "double"}))
        return real && (name == "float") == (type.size == sizeof(float));
    for (std::size_t i = 0; i < integers.size(); i++)
        if (name == integers[i] || name == std::string("u") + integers[i])
            return !real && type.size == std::size_t{1} << i;
    return true; // a typedef or a struct
}

void check_arguments(const cl::Kernel &kernel, const CtrlPrototype &prototype, const char *file) {
    if (const cl_uint count = query<CL_KERNEL_NUM_ARGS>(kernel);
        std::cmp_not_equal(count, prototype.parameter_count))
        raise(CTRL_ERROR_INVALID, "in {} it takes {} arguments, and {} are described", file, count,
              prototype.parameter_count);
    for (int i = 0; i < prototype.parameter_count; i++) {
        const CtrlParameter &parameter = prototype.parameters[i];
        const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(i);
        const std::string type = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(i);
        const bool value = parameter.role == CTRL_ROLE_INVAL;
        const bool read_only =
            space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
            kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(i) & CL_KERNEL_ARG_TYPE_CONST;
        if (space == CL_KERNEL_ARG_ADDRESS_LOCAL)
            raise(CTRL_ERROR_INVALID,
                  "in {} its argument at position {} is a local pointer: declare that memory in "
                  "the kernel's body",
                  file, i);
        if (value == type.ends_with('*') || !may_be(parameter.type, type) ||
            (read_only && parameter.role > CTRL_ROLE_IN))
            raise(CTRL_ERROR_INVALID,
                  "in {} its argument at position {} is {}{}, and '{}' is described as {} {}", file,
                  i, read_only ? "const " : "", type, parameter.name,
                  value                            ? "one"
                  : parameter.role == CTRL_ROLE_IN ? "an input array of"
                                                   : "an output of",
                  parameter.type.name);
    }
}

} // namespace

// Our cache would serve neither the arguments' types nor a header that has changed, so the driver's
// own must do.
cl::Program compile_native(const Context &context, const CtrlPrototype &prototype,
                           const CtrlImplementation &implementation) {
    const std::string file = implementation.site.file, folder = file.substr(0, file.rfind('/') + 1);
    std::string options = "-w -cl-kernel-arg-info";
    if (folder.find_first_of(" \t\r\n\"'\\") == std::string::npos) // drivers disagree on quoting
        options += " -I " + folder;
    cl::Program program;
    try {
        program = compile(context,
                          fmt::format("#line 1 {}\n{}\n", common::quote(file), implementation.body),
                          options);
    } catch (const backend::Error &error) {
        raise(error.status(), "{} does not compile:\n{}", file, error.what());
    }
    cl_int code = CL_SUCCESS;
    const cl::Kernel kernel(program, prototype.name, &code);
    if (code != CL_SUCCESS)
        raise(CTRL_ERROR_NO_KERNEL, "{} holds no kernel of that name: it has '{}'", file,
              query<CL_PROGRAM_KERNEL_NAMES>(program));
    check_arguments(kernel, prototype, file.c_str());
    return program;
}

NativeKernel::NativeKernel(const Context &context, const CtrlPrototype &prototype,
                           const CtrlImplementation &implementation)
    : prototype_(prototype),
      kernel_(make<cl::Kernel>("find the kernel",
                               compile_native(context, prototype, implementation), prototype.name)),
      view_alignment_(query<CL_DEVICE_MEM_BASE_ADDR_ALIGN>(context.device()) / 8),
      address_alignment_(common::alignment_needed(implementation.body)) {
    check(kernel_.getWorkGroupInfo(context.device(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                   &required_group_),
          "query the kernel");
}

std::span<const CtrlParameter> NativeKernel::parameters() const {
    return parameters_of(prototype_);
}

cl::Buffer NativeKernel::pointer_to(const CtrlParameter &parameter, const CtrlTile &tile,
                                    Buffer &buffer) const {
    if (elements_of(tile.view) == 0)
        return {};
    const std::size_t offset = common::offset_in(buffer, tile), count = tile.view.last + 1;
    if (!is_contiguous(tile.view) || offset % view_alignment_ != 0)
        raise(CTRL_ERROR_INVALID,
              "a plain pointer needs the view '{}' to be contiguous, and to begin at a multiple "
              "of {} bytes",
              parameter.name, view_alignment_);
    if (reinterpret_cast<std::uintptr_t>(tile.data) % address_alignment_ != 0)
        raise(CTRL_ERROR_INVALID,
              "it has vector types, so the memory of '{}' must be aligned to {} bytes: copy it "
              "into a new tile",
              parameter.name, address_alignment_);
    cl::Buffer memory = buffer.handle();
    if (offset == 0)
        return memory;
    const cl_buffer_region region{offset, count * parameter.type.size};
    cl_int code = CL_SUCCESS;
    memory = memory.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    check(code, "pass a view");
    return memory;
}

void NativeKernel::launch(const backend::Launch &launch, QueueLane &lane) {
    std::vector<cl::Buffer> pointers; // the driver keeps them once the kernel is enqueued
    pointers.reserve(parameters().size());
    for (cl_uint i = 0; i < parameters().size(); i++) {
        const CtrlParameter &parameter = parameters()[i];
        const cl_int code =
            parameter.role == CTRL_ROLE_INVAL
                ? kernel_.setArg(i, parameter.type.size, launch.arguments + parameter.offset)
                : kernel_.setArg(i,
                                 pointers.emplace_back(pointer_to(parameter, launch.tile(parameter),
                                                                  Buffer::of(*launch.buffers[i]))));
        if (code != CL_SUCCESS)
            check(code, fmt::format("pass '{}'", parameter.name));
    }

    const CtrlWorkGroup *given = prototype_.work_group;
    const int rank = launch.threads.rank;
    const common::Extents extents = common::extents_of(launch.threads);
    cl::array<cl::size_type, 3> global{1, 1, 1}, local = required_group_;
    if (given)
        local = global;
    for (int d = 0; d < rank && !(given && given->task); d++) {
        global[rank - 1 - d] = extents[d];
        if (given)
            local[rank - 1 - d] = given->size[d];
    }
    if (local[0] != 0 && (global[0] % local[0] || global[1] % local[1] || global[2] % local[2]))
        raise(CTRL_ERROR_INVALID,
              "its work-group, {}x{}x{}, must divide the thread space, {}x{}x{}, both with the "
              "fastest index first",
              local[0], local[1], local[2], global[0], global[1], global[2]);
    lane.enqueue(kernel_, {global[0], global[1], global[2]},
                 local[0] != 0 ? cl::NDRange(local[0], local[1], local[2]) : cl::NullRange);
}

} // namespace ctrl::opencl
