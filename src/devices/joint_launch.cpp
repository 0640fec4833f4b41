#include "devices/joint_launch.hpp"

#include "devices/device.hpp"
#include "support/divide_up.hpp"
#include "support/parameters.hpp"

namespace ctrl {

void JointLaunch::add(const CtrlPrototype &prototype, const Ctrl_Thread &threads,
                      const void *arguments) {
    const auto append = [&](const void *bytes, std::size_t size) {
        const std::size_t at = round_up(std::ssize(arguments_), cache_line);
        arguments_.resize(at + size + 1);
        std::memcpy(&arguments_[at], bytes, size);
        return at;
    };
    const std::size_t first = members_.empty() ? 0
                                               : members_.back().first_buffer +
                                                     members_.back().prototype->parameter_count;
    members_.push_back({&prototype, append(&threads, sizeof threads),
                        append(arguments, prototype.arguments_size), first});
}

JointKernel::JointKernel(const Device &device, std::span<const backend::Member> members)
    : routine_(implementation_, &device, device.driver().join(members)) {
    if (!routine_.kernel)
        raise(CTRL_ERROR_NO_KERNEL, "{} cannot run kernels together: that needs an FPGA",
              device.name);
    for (std::size_t i = 0; i < members.size(); i++) {
        const CtrlPrototype &part = *members[i].prototype;
        name_.append(i == 0 ? "" : " + ").append(part.name);
        for (CtrlParameter parameter : parameters_of(part)) {
            parameter.offset += members[i].arguments_offset;
            parameters_.push_back(parameter);
            owners_.push_back(i);
        }
        prototype_.arguments_size = members[i].arguments_offset + part.arguments_size;
    }
    prototype_.name = name_.c_str();
    prototype_.parameters = parameters_.data();
    prototype_.parameter_count = static_cast<int>(parameters_.size());
}

} // namespace ctrl
