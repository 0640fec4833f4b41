// A chain of tiny tasks in StarPU, under whichever scheduler and number of workers is fastest.
#include <baselines/common/baseline.hpp>

#include <starpu.h>

#include <array>
#include <set>
#include <system_error>

namespace bench {
namespace {

void check(int status, const char *call) {
    if (status != 0)
        throw std::system_error(-status, std::generic_category(), call);
}

class Runtime {
  public:
    Runtime(const char *scheduler, int workers) {
        starpu_conf conf;
        starpu_conf_init(&conf);
        conf.sched_policy_name = scheduler;
        conf.ncpus = workers;
        conf.ncuda = conf.nopencl = 0;
        check(starpu_init(&conf), "starpu_init");
    }
    Runtime(const Runtime &) = delete;
    Runtime &operator=(const Runtime &) = delete;
    ~Runtime() { starpu_shutdown(); }
};

// A value on a cache line of its own, registered for as long as it lives.
class alignas(64) Variable {
  public:
    explicit Variable(uint32_t value) : value_(value) {
        starpu_variable_data_register(&handle_, STARPU_MAIN_RAM,
                                      reinterpret_cast<uintptr_t>(&value_), sizeof value_);
    }
    Variable(const Variable &) = delete;
    Variable &operator=(const Variable &) = delete;
    ~Variable() { starpu_data_unregister(handle_); }

    starpu_data_handle_t handle() const { return handle_; }

    uint32_t read() const {
        check(starpu_data_acquire(handle_, STARPU_R), "starpu_data_acquire");
        const uint32_t value = value_;
        starpu_data_release(handle_);
        return value;
    }

  private:
    uint32_t value_;
    alignas(64) starpu_data_handle_t handle_ = nullptr;
};

void chain_link(void **buffers, void *) {
    const auto value = [buffers](int i) -> uint32_t & {
        return *reinterpret_cast<uint32_t *>(STARPU_VARIABLE_GET_PTR(buffers[i]));
    };
    value(1) = value(1) * 5 + value(0);
    value(2) += value(1);
}

// Sizes: tasks, the shared value. Result: the two values that the tasks update.
class Chain : public Baseline {
  public:
    explicit Chain(const Job &job) : job_(job) {}

    std::vector<Setting> settings() override {
        std::vector<Setting> settings;
        // The submitting thread needs a core too.
        const std::set<int> counts = {1, std::min(2, job_.cores), std::max(1, job_.cores - 1)};
        for (const char *scheduler :
             {"eager", "prio", "ws", "lws", "random", "dm", "dmda", "modular-eager", "modular-ws"})
            for (const int workers : counts)
                settings.push_back({scheduler + (", workers: " + std::to_string(workers)),
                                    [=, this] { restart(scheduler, workers); }});
        return settings;
    }

    void reset() override {
        shared_.emplace(job_.sizes.at(1));
        a_.emplace(0);
        b_.emplace(0);
    }

    void run() override {
        for (int64_t left = job_.sizes.at(0); left > 0; left--) {
            starpu_task *task = starpu_task_create();
            task->cl = &codelet_;
            task->handles[0] = shared_->handle();
            task->handles[1] = a_->handle();
            task->handles[2] = b_->handle();
            check(starpu_task_submit(task), "starpu_task_submit");
        }
        check(starpu_task_wait_for_all(), "starpu_task_wait_for_all");
    }

    std::string_view result() override {
        result_ = {a_->read(), b_->read()};
        return bytes_of(result_.data(), result_.size());
    }

  private:
    void restart(const char *scheduler, int workers) {
        shared_.reset();
        a_.reset();
        b_.reset();
        runtime_.emplace(scheduler, workers);
        starpu_codelet_init(&codelet_);
        codelet_.cpu_funcs[0] = chain_link;
        codelet_.nbuffers = 3;
        codelet_.modes[0] = STARPU_R;
        codelet_.modes[1] = codelet_.modes[2] = STARPU_RW;
    }

    const Job &job_;
    starpu_codelet codelet_{};
    std::optional<Runtime> runtime_;
    std::optional<Variable> shared_, a_, b_;
    std::array<uint32_t, 2> result_{};
};

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    return bench::serve(argc, argv, {{"chain", bench::maker<bench::Chain>()}});
}
