// The lanes of a mock device.
#pragma once

#include "memory.hpp"

#include <cstdint>
#include <shared_mutex>

namespace mock {

// What a kernel does in place of its body. A test asks for one by the kernel's name.
enum class Fault { none, refuse_launch, lose_device };

struct Kernel : backend::Kernel {
    [[nodiscard]] std::optional<CtrlIndex> block_step(const Ctrl_Thread &space) const override {
        return on_cpu->block_step(space);
    }

    std::unique_ptr<backend::Kernel> on_cpu;
    const CtrlPrototype *prototype = nullptr;
    Fault fault = Fault::none;
};

// What the lanes of one device share.
struct Hardware {
    Hardware(std::size_t capacity, bool addressable, bool mixes)
        : memory(capacity, addressable), mixes_downloads(mixes) {}

    void throw_if_lost() const {
        if (lost)
            throw backend::Error(CTRL_ERROR_DEVICE_LOST, "the mock fell off its bus");
    }

    Memory memory;
    const bool mixes_downloads;
    // Commands run under a shared lock and `lost` is set under the exclusive one, so a lost device
    // touches no memory.
    std::shared_mutex power;
    std::atomic<bool> lost = false;
};

// A lane with a thread of its own, which runs commands on `cpu` after delays drawn from `seed`.
std::unique_ptr<backend::Lane> open_lane(Hardware &hardware, backend::Device &cpu,
                                         std::uint32_t seed);

} // namespace mock
