// One build of a kernel, and the calling convention on the host's side.
#pragma once

#include "fpga/runtime/memory.hpp"
#include "fpga/runtime/program.hpp"

#include <boost/container/small_vector.hpp>

namespace ctrl::fpga {

// One kernel with its arguments, which can be enqueued once its program is loaded.
struct Invocation {
    struct Argument {
        boost::container::small_vector<std::byte, 64> value;
        Buffer *buffer = nullptr;
        std::size_t offset = 0; // in bytes, of a native kernel's pointer
        int bank = -1;          // that an Intel kernel asks for
    };

    // A buffer over the host's memory that lacks a sink or an alignment which the kernel needs. The
    // kernel is given one of the device's own instead, to and from which these parts are copied.
    struct Substitution {
        Buffer *original;
        std::vector<backend::Rect> read, written;
    };

    const KernelRecord *record;
    boost::container::small_vector<Argument, 12> arguments;
    cl::NDRange global, local, offset;
    cl_uint run = 0;
    std::vector<Substitution> substitutions{};
};

struct Variant {
    // Why it cannot serve this prototype's CTRL_KERNEL_CHAR, or this launch; empty if it can.
    [[nodiscard]] std::string objection(const CtrlPrototype &prototype,
                                        const backend::Launch &launch) const;

    // Kernel::block_step, for this variant alone.
    [[nodiscard]] std::optional<Axes> block_step(const CtrlPrototype &prototype,
                                                 const Ctrl_Thread &space) const;

    // `run` tells this launch of an endless kernel from its others.
    [[nodiscard]] Invocation invoke(const backend::Host &host, const CtrlPrototype &prototype,
                                    const backend::Launch &launch, cl_uint run) const;

    // Whether `pin` is its file's name, or each of its parts is one of this variant's.
    [[nodiscard]] bool answers_to(std::string_view pin) const;

    Program *program;
    KernelRecord record;
    bool native;
};

} // namespace ctrl::fpga
