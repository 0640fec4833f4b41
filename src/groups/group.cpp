#include "groups/group.hpp"

namespace ctrl {

Group::Group(std::string group_name, std::vector<Member> all)
    : name(std::move(group_name)), members(std::move(all)) {
    info.shares_host_memory = true;
    bool host_counted = false;
    for (const Member &member : members) {
        const backend::DeviceInfo &own = member.device->info;
        info.model += (info.model.empty() ? "" : " + ") + own.model;
        if (!own.shares_host_memory || !std::exchange(host_counted, true))
            info.memory += member.device->capacity() < SIZE_MAX ? member.device->capacity() : 0;
        info.units += own.units;
        info.emulator |= own.emulator;
        info.shares_host_memory &= own.shares_host_memory;
    }
}

GroupKernel &Group::find_kernel(const CtrlPrototype &prototype) {
    const std::lock_guard lock(mutex_);
    if (const auto known = kernels_.find(&prototype); known != kernels_.end())
        return known->second;

    GroupKernel kernel{&prototype, {}};
    std::string lacks;
    CtrlStatus lacking = CTRL_ERROR_NO_KERNEL;
    for (const Member &member : members) {
        try {
            kernel.routines.push_back(&member.device->routine_for(prototype));
        } catch (const Error &error) {
            if (error.status() == CTRL_ERROR_DEVICE_LOST)
                lacking = error.status();
            else if (error.status() != CTRL_ERROR_NO_KERNEL)
                throw;
            kernel.routines.push_back(nullptr);
            lacks += fmt::format("{}{}", lacks.empty() ? "" : "; ", error.what());
        }
    }
    if (std::ranges::count(kernel.routines, nullptr) == std::ssize(members))
        raise(lacking, "no member of {} can run it: {}", name, lacks);
    return kernels_.emplace(&prototype, std::move(kernel)).first->second;
}

} // namespace ctrl
