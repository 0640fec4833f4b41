// A pipeline on the CPU. A batch is one launch, which spreads each of its steps over the workers.
#include "dynamic/c_compiler.hpp"
#include "runtime/runtime.hpp"
#include "streams/engine.hpp"
#include "streams/steps.hpp"

#include <ctrl/kernel.h>

namespace ctrl::streams {
namespace {

using StepCode = void(std::uint32_t begin, std::uint32_t end, std::uint64_t first,
                      std::uint64_t seed, std::uint32_t count, std::uint32_t inlet,
                      const void *input, void *output, void *report, void *work, void *state);

// Fewer tuples are done sooner than the workers are woken.
constexpr std::int64_t fewest_spread = 4096;

// The cache holds code for each instruction set apart, since its name is in the source.
const char *fastest_target() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        return "target(\"avx2,fma,bmi,bmi2,popcnt\"), ";
#endif
    return "";
}

std::string loops_over(const Program &program) {
    std::string text, table;
    for (std::size_t step = 0; step < program.steps.size(); step++) {
        const Words words{{"step", step},
                          {"target", fastest_target()},
                          {"parameters", batch_parameters},
                          {"arguments", batch_arguments}};
        text += words(R"c(
__attribute__(($target optimize("O3", "no-math-errno", "no-trapping-math"), flatten)) static void ctrl_units_$step(uint32_t begin, uint32_t end, $parameters) {
    for (uint32_t unit = begin; unit < end; unit++)
        ctrl_step_$step(unit, 0, 0, $arguments);
}
)c");
        table += words("ctrl_units_$step, ");
    }
    return text + "CTRL_API void *const ctrl_steps[];\nvoid *const ctrl_steps[] = {" + table +
           "};\n";
}

class CoreEngine final : public QueueEngine {
  public:
    CoreEngine(const Pipeline &pipeline, const Settings &settings, WorkerPool &workers)
        : QueueEngine(pipeline, settings, std::min(workers.size(), 16) * (256 << 10)),
          workers_(workers), program_(write_steps(pipeline, {workers.size()}, batch_)),
          code_(static_cast<StepCode *const *>(dynamic::compile(
              program_.source + loops_over(program_), dynamic::Effort::optimise, "ctrl_steps"))),
          prototype_(prototype_of(pipeline.name, CTRL_KIND_CPU,
                                  [](CtrlImplementation &one) { one.run = run; })),
          jobs_(settings.slots) {
        common_.work = new_tile(program_.work_bytes);
    }

    ~CoreEngine() override {
        const ReturnedErrors returned;
        ctrl_sync({}, controller_);
    }

    [[nodiscard]] bool borrows() const override { return true; }

  private:
    struct Job {
        const CoreEngine *engine;
        Batch batch;
    };

    // No more batches than slots are under way, so the oldest job has ended.
    void launch(const Batch &batch, Arguments arguments) override {
        Job &job = jobs_[launched_++ % jobs_.size()];
        job = {this, batch};
        arguments.extra = reinterpret_cast<std::uintptr_t>(&job);
        const Ctrl_Thread one = Ctrl_Threads(1);
        check(ctrl_launch({}, controller_, &prototype_, &one, &arguments));
    }

    static void run(const void *block, const CtrlBlock *) {
        const auto &arguments = *static_cast<const Arguments *>(block);
        const Job &job = *reinterpret_cast<const Job *>(arguments.extra);
        job.engine->run_steps(job.batch, arguments);
    }

    void run_steps(const Batch &batch, const Arguments &given) const {
        const auto *report = static_cast<const std::uint64_t *>(given.report.data);
        const auto *counters = static_cast<const std::uint32_t *>(given.work.data);
        for (int number = program_.first_steps[batch.entry]; number >= 0 && report[0] == 0;) {
            const Step &step = program_.steps[number];
            const std::int64_t count = step.counter < 0 ? batch.count : counters[step.counter];
            const std::int64_t units = step.units.of(count);
            const auto run_units = [&](std::int64_t begin, std::int64_t end) {
                code_[number](begin, end, given.first, given.seed, given.count, given.inlet,
                              batch.lent ? batch.lent : given.input.data, given.output.data,
                              given.report.data, given.work.data, given.state.data);
            };
            const std::int64_t chunks = std::min<std::int64_t>(units, 4 * workers_.size());
            if (step.light || count < fewest_spread || chunks == 1)
                run_units(0, units);
            else
                workers_.spread(chunks, [&](std::int64_t chunk) {
                    run_units(units * chunk / chunks, units * (chunk + 1) / chunks);
                });
            number = step.next;
        }
    }

    WorkerPool &workers_;
    const Program program_;
    StepCode *const *code_;
    const CtrlPrototype &prototype_;
    std::vector<Job> jobs_;
    std::size_t launched_ = 0;
};

} // namespace

std::unique_ptr<Engine> core_engine(const Pipeline &pipeline, const Settings &settings) {
    return std::make_unique<CoreEngine>(pipeline, settings, Runtime::get().workers);
}

} // namespace ctrl::streams
