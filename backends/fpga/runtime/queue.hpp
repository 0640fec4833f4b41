// An in-order OpenCL queue that runs the host's follow-up work when its commands have ended.
#pragma once

#include "fpga/format/naming.hpp"
#include "opencl/queue_lane.hpp"

#include <functional>
#include <utility>

namespace ctrl::fpga {

class Queue {
  public:
    Queue(const opencl::Context &context, Vendor vendor)
        : lane_(context,
                vendor == Vendor::amd ? Lane::Copies::by_rows : Lane::Copies::rectangular) {}

    opencl::QueueLane &commands() {
        unfenced_ = true;
        return lane_;
    }

    // `action` runs in `retire`, once the commands up to the next fence have ended.
    void then(std::function<void()> action) {
        unfenced_ = true;
        open_.push_back(std::move(action));
    }

    // Starts the commands so far.
    void fence() {
        if (!std::exchange(unfenced_, false))
            return;
        fenced_.push_back(std::exchange(open_, {}));
        lane_.fence();
    }

    void retire() {
        for (; !fenced_.empty() && lane_.poll(); fenced_.pop_front())
            for (const auto &action : fenced_.front())
                action();
    }

    std::function<void()> sleeper() { return lane_.sleeper(); }

    // Whether all its commands have ended. It does not wait.
    bool drained() {
        fence();
        retire();
        return fenced_.empty();
    }

    void wait() {
        opencl::check(lane_.queue().finish(), "finish its commands");
        drained();
    }

  private:
    struct Lane final : opencl::QueueLane {
        using QueueLane::QueueLane;
        void launch(backend::Kernel &, const backend::Launch &) override {
            throw std::logic_error("a board's lane enqueues its kernels itself");
        }
    };
    using Actions = std::vector<std::function<void()>>;

    Lane lane_;
    bool unfenced_ = false;
    Actions open_;
    std::deque<Actions> fenced_;
};

} // namespace ctrl::fpga
