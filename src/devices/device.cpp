#include "devices/device.hpp"

#include "support/byte_setting.hpp"
#include "support/parameters.hpp"
#include "trace/hooks.hpp"

#include <fmt/format.h>

namespace ctrl {
namespace {

// An implementation's routines are a list that only grows, so it is read without a lock.
const Routine *find_routine(CtrlImplementation &implementation, const Device *device) {
    const auto *routine = static_cast<const Routine *>(
        std::atomic_ref(implementation.prepared).load(std::memory_order_acquire));
    while (routine && routine->device != device)
        routine = routine->next;
    return routine;
}

const Routine &add_routine(CtrlImplementation &implementation, const Device *device,
                           std::unique_ptr<backend::Kernel> kernel) {
    auto routine = std::make_unique<Routine>(implementation, device, std::move(kernel));
    const std::atomic_ref head(implementation.prepared);
    void *next = head.load();
    do
        routine->next = static_cast<const Routine *>(next);
    while (!head.compare_exchange_weak(next, routine.get()));
    return *routine.release();
}

std::optional<std::size_t> memory_limit(const backend::DeviceInfo &info) {
    const std::optional<std::size_t> limit = byte_setting("CTRL_MEMORY_LIMIT");
    const bool binds =
        limit && !info.shares_host_memory && (info.memory == 0 || *limit < info.memory);
    return binds ? limit : std::nullopt;
}

std::string_view backend_of(const Device &device) {
    return std::string_view(device.name).substr(0, device.name.find(':'));
}

} // namespace

Device::Device(std::string device_name, backend::DeviceInfo description,
               std::unique_ptr<backend::Device> opened, MemoryId own_memory, WorkerPool &workers,
               bool threaded)
    : name(std::move(device_name)), info(std::move(description)), memory(own_memory),
      limit_(memory_limit(info)), driver_(std::move(opened)), cache_(info.memory / 4) {
    if (threaded) {
        HostBlock::begin_on_pages();
        thread_ = std::make_unique<DeviceThread>(*this, workers);
    } else {
        direct_lane_ = driver_->open_lane();
    }
}

CtrlImplementation &Device::select(const CtrlPrototype &prototype) const {
    for (const CtrlKind kind : info.kinds)
        if (CtrlImplementation *found = find_implementation(prototype, kind))
            return *found;

    std::vector<const char *> has, runs;
    for (const CtrlImplementation *implementation : implementations_of(prototype))
        has.push_back(kind_names.at(implementation->kind));
    for (const CtrlKind kind : info.kinds)
        runs.push_back(kind_names.at(kind));
    raise(CTRL_ERROR_NO_KERNEL, "it has no implementation for {}: it has {}; add one of {}", name,
          fmt::join(has, ", "), fmt::join(runs, ", "));
}

const Routine &Device::routine_for(const CtrlPrototype &prototype) {
    return prepared(prototype, select(prototype));
}

const Routine *Device::routine_after(const Routine &routine, const CtrlPrototype &prototype) {
    for (auto kind = std::ranges::find(info.kinds, routine.implementation.kind) + 1;
         kind < info.kinds.end(); ++kind)
        if (CtrlImplementation *found = find_implementation(prototype, *kind))
            return &prepared(prototype, *found);
    return nullptr;
}

const Routine &Device::prepared(const CtrlPrototype &prototype,
                                CtrlImplementation &implementation) {
    if (const Routine *known = find_routine(implementation, this))
        return *known;
    const std::lock_guard lock(preparing_);
    if (const Routine *known = find_routine(implementation, this))
        return *known;
    const trace::Stall stall(trace::Category::compile, prototype.name, implementation.site);
    const bool library =
        implementation.kind == CTRL_KIND_CPULIB || implementation.kind == CTRL_KIND_CUDALIB;
    return add_routine(implementation, this,
                       library ? nullptr : driver_->prepare(prototype, implementation));
}

const JointKernel &Device::joint_kernel(std::span<const backend::Member> members) {
    std::vector<const CtrlPrototype *> key;
    for (const backend::Member &member : members)
        key.push_back(member.prototype);
    const std::lock_guard lock(preparing_);
    return joint_kernels_.try_emplace(key, *this, members).first->second;
}

const Routine &host_routine(const CtrlPrototype &prototype) {
    CtrlImplementation &implementation = **prototype.implementations;
    const Routine *known = find_routine(implementation, nullptr);
    return known ? *known : add_routine(implementation, nullptr, nullptr);
}

// Rounding a tile that fills much of the device could be what keeps it from fitting.
std::size_t Device::allocation_size(std::size_t bytes) const {
    return bytes > std::min(info.memory, capacity()) / 64 ? bytes : size_class(bytes);
}

std::string Device::describe_memory() const {
    return limit_ ? fmt::format("CTRL_MEMORY_LIMIT leaves {} {}", name, byte_size(*limit_))
                  : fmt::format("{} has {}", name, byte_size(info.memory));
}

// The issue lock keeps two from passing the limit together.
std::unique_ptr<backend::Buffer> Device::allocate(std::size_t bytes, Reserve reserve) {
    const bool keeps = reserve == Reserve::keep && info.memory > 0;
    const std::size_t most =
        std::min(capacity(), keeps ? info.memory - info.memory / 16 : SIZE_MAX);
    const std::size_t size = allocation_size(bytes);
    std::unique_ptr<backend::Buffer> buffer = cache_.take(size);
    while (!buffer) {
        try {
            const std::size_t used = used_;
            if (used + size > most)
                raise(CTRL_ERROR_NO_MEMORY, "{} are in use", byte_size(used));
            cache_.shrink_to(most - used - size);
            buffer = driver_->allocate(size);
        } catch (const Error &error) {
            if (error.status() != CTRL_ERROR_NO_MEMORY)
                throw;
            if (!cache_.shrink_to(0))
                raise(CTRL_ERROR_NO_MEMORY,
                      "out of memory: {}, and no room for a tile of {} ({}); free tiles or use "
                      "smaller ones",
                      describe_memory(), byte_size(bytes), error.what());
        }
    }
    used_ += size;
    return buffer;
}

void Device::recycle(std::unique_ptr<backend::Buffer> buffer, std::size_t size) {
    cache_.keep(std::move(buffer), size);
    used_ -= size;
}

bool Device::reaches(const Device &peer) const {
    return backend_of(*this) == backend_of(peer) && driver_->reaches(peer.driver());
}

void Device::lose() {
    if (lost())
        return;
    loss_ = current_error(fmt::format("{} is lost", name), CTRL_ERROR_DEVICE_LOST).what();
    lost_.store(true, std::memory_order_release);
}

} // namespace ctrl
