// Several devices that one controller drives, and what has been learnt of its kernels on them.
#pragma once

#include "devices/device.hpp"
#include "groups/pace.hpp"

#include <deque>

namespace ctrl {

// What is known of one kernel over spaces of about one size. It has an entry for each member.
struct Record {
    explicit Record(std::size_t members)
        : alone(members), together(members), trial(members), retrials(members + 1),
          shares(members) {}

    // Devices that share cores or a link are slower together than alone. `trial` is from the small
    // pieces of the first launch, which understate a wide device.
    std::vector<Pace> alone, together, trial;
    bool tried = false;

    // A plan that is not in use is timed again once others have run `patience` times as long as
    // that is expected to lose. There is one for each member alone, and then one for a cut.
    struct Retrial {
        float since = 0, patience = 32;
    };
    std::vector<Retrial> retrials;

    // A member that blocks launches for its cache shows its pace only over a run of them.
    bool run_tried = false;
    int left_of_run = 0;

    std::vector<float> shares;  // of the last launch, if it was cut; else zeros
    std::deque<Ticket> awaited; // launches whose times should be known before many more are placed
    Ticket stalled;             // one that was awaited in vain; none is awaited until it has ended
};

struct GroupKernel {
    const CtrlPrototype *prototype;
    std::vector<const Routine *> routines; // for each member; null if it has none

    // The issue lock guards these.
    std::map<int, Record> records{}; // by the number of bits in the count of threads
    // Placing a brief launch would take longer than running it, so the next like it follow it.
    struct {
        CtrlIndex count{};
        const Routine *routine = nullptr;
        Device *device = nullptr;
        int launches = 0;
    } habit{};
};

// It lives until the process ends, and all controllers that name the same members share it.
class Group {
  public:
    struct Member {
        Device *device;
        float weight; // fixes its share of every launch; 0 if the runtime chooses

        // The issue lock guards these.
        Ticket newest{};
        Clock::time_point free_at{}; // when it is expected to have ended that
    };

    Group(std::string group_name, std::vector<Member> all);

    // Compiles the kernel for each member on first use. Any thread may call it.
    GroupKernel &kernel_for(const CtrlPrototype &prototype) {
        std::atomic<GroupKernel *> &recent = recent_[reinterpret_cast<std::uintptr_t>(&prototype) /
                                                     sizeof prototype % recent_.size()];
        GroupKernel *kernel = recent.load(std::memory_order_acquire);
        if (!kernel || kernel->prototype != &prototype)
            recent.store(kernel = &find_kernel(prototype), std::memory_order_release);
        return *kernel;
    }

    [[nodiscard]] bool weighted() const { return members.front().weight > 0; }

    const std::string name;
    std::vector<Member> members;
    backend::DeviceInfo info; // the members', added up

  private:
    GroupKernel &find_kernel(const CtrlPrototype &prototype);

    std::array<std::atomic<GroupKernel *>, 61> recent_{};
    std::mutex mutex_; // guards the map, but not its values
    std::map<const CtrlPrototype *, GroupKernel> kernels_;
};

} // namespace ctrl
