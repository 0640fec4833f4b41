// A pipeline on a device of many threads. Each step of a batch is a launch.
#include "streams/engine.hpp"
#include "streams/thread_kernel.hpp"

#include <ctrl/dynamic.h>
#include <ctrl/kernel.h>

namespace ctrl::streams {
namespace {

class ThreadEngine final : public QueueEngine {
  public:
    ThreadEngine(const Pipeline &pipeline, const Settings &settings, std::int64_t usual_batch)
        : QueueEngine(pipeline, settings, usual_batch), machine_(thread_machine(settings.device)),
          program_(write_steps(pipeline, machine_, batch_)) {
        common_.work = new_tile(program_.work_bytes);
        for (const Step &step : program_.steps) {
            const CtrlPrototype *&kernel = kernels_[step.width];
            if (!kernel)
                kernel = &step_kernel(pipeline, machine_, program_, step.width);
            check(ctrl_prepare({}, controller_, kernel));
        }
    }

  private:
    // Only the device knows how many tuples a later stage has, so it gets threads for the most.
    void launch(const Batch &batch, Arguments arguments) override {
        const int entered = pipeline_.entries[batch.entry].op;
        for (int number = program_.first_steps[batch.entry]; number >= 0;) {
            const Step &step = program_.steps[number];
            const std::int64_t most = batch.count * pipeline_.spread(entered, step.op);
            const Ctrl_Thread threads =
                Ctrl_Threads(round_up(step.units.of(most) * step.width, step_group));
            arguments.step = number;
            check(ctrl_launch({}, controller_, kernels_[step.width], &threads, &arguments));
            number = step.next;
        }
    }

    const Machine machine_;
    const Program program_;
    std::map<int, const CtrlPrototype *> kernels_; // by the width of their steps
};

} // namespace

std::unique_ptr<Engine> thread_engine(const Pipeline &pipeline, const Settings &settings,
                                      bool shares_host_memory) {
    return std::make_unique<ThreadEngine>(pipeline, settings,
                                          shares_host_memory ? 1 << 18 : 1 << 22);
}

} // namespace ctrl::streams
