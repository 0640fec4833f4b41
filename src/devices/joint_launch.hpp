// Several kernels launched as one request. To the rest of the core they are one kernel, whose
// parameters are theirs end to end.
#pragma once

#include "queue/request.hpp"

namespace ctrl {

// What one Ctrl_LaunchTogether has been given.
class JointLaunch {
  public:
    void add(const CtrlPrototype &prototype, const Ctrl_Thread &threads, const void *arguments);

    [[nodiscard]] std::span<const backend::Member> members() const { return members_; }
    [[nodiscard]] const std::byte *arguments() const { return arguments_.data(); }

    // The kernels are the runtime's own, and keep to different bytes of the tiles that they write.
    bool shares_tiles = false;

  private:
    std::vector<backend::Member> members_;
    std::vector<std::byte> arguments_;
};

// A list of kernels, ready for one device. It lives until the process ends.
class JointKernel {
  public:
    // Throws if the device cannot run them together.
    JointKernel(const Device &device, std::span<const backend::Member> members);

    [[nodiscard]] const CtrlPrototype &prototype() const { return prototype_; }
    [[nodiscard]] const Routine &routine() const { return routine_; }

    // Which of the kernels a parameter of the prototype belongs to.
    [[nodiscard]] std::size_t member_of(const CtrlParameter &parameter) const {
        return owners_[&parameter - parameters_.data()];
    }

  private:
    std::string name_;
    std::vector<CtrlParameter> parameters_;
    std::vector<std::size_t> owners_;
    CtrlPrototype prototype_{};
    CtrlImplementation implementation_{};
    Routine routine_;
};

} // namespace ctrl
