// A chain of tiny tasks, and task graphs, in StarPU, under whichever scheduler and number of
// workers is fastest.
#include <baselines/common/baseline.hpp>
#include <baselines/common/host_array.hpp>
#include <baselines/common/task_graph.hpp>

#include <starpu.h>

#include <array>
#include <deque>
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

std::vector<Setting> schedulers(const std::set<int> &worker_counts,
                                const std::function<void(const char *, int)> &restart) {
    std::vector<Setting> settings;
    for (const char *scheduler :
         {"eager", "prio", "ws", "lws", "random", "dm", "dmda", "modular-eager", "modular-ws"})
        for (const int workers : worker_counts)
            settings.push_back({scheduler + (", workers: " + std::to_string(workers)),
                                [=] { restart(scheduler, workers); }});
    return settings;
}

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
        // The submitting thread needs a core too.
        return schedulers({1, std::min(2, job_.cores), std::max(1, job_.cores - 1)},
                          std::bind_front(&Chain::restart, this));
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

// A block of a matrix, registered for as long as it lives.
class Block {
  public:
    Block(double *first, const TaskShape &shape) {
        starpu_matrix_data_register(&handle_, STARPU_MAIN_RAM, reinterpret_cast<uintptr_t>(first),
                                    shape.stride, shape.side, shape.side, sizeof *first);
    }
    Block(const Block &) = delete;
    Block &operator=(const Block &) = delete;
    ~Block() { starpu_data_unregister(handle_); }

    starpu_data_handle_t handle() const { return handle_; }

  private:
    starpu_data_handle_t handle_ = nullptr;
};

// Sizes: those of a TaskGraph. Result: the matrix, which CPU workers update in place.
class Graph : public Baseline {
  public:
    explicit Graph(const Job &job) : cores_(job.cores), graph_(job.sizes) {
        for (const Task &task : graph_.tasks)
            calls_.push_back({task, &graph_.shape});
    }

    std::vector<Setting> settings() override {
        return schedulers({std::max(1, cores_ - 1), cores_},
                          std::bind_front(&Graph::restart, this));
    }

    void reset() override { graph_.fill(matrix_.data()); }

    void run() override {
        for (Call &call : calls_) {
            starpu_task *task = starpu_task_create();
            task->cl = &codelets_[call.task.inputs];
            task->cl_arg = &call;
            for (int i = 0; i <= call.task.inputs; i++)
                task->handles[i] = blocks_[call.task.blocks[i]].handle();
            check(starpu_task_submit(task), "starpu_task_submit");
        }
        check(starpu_task_wait_for_all(), "starpu_task_wait_for_all");
    }

    std::string_view result() override { return matrix_.bytes(); }

  private:
    struct Call {
        Task task;
        const TaskShape *shape;
    };

    static void execute(void **buffers, void *argument) {
        const Call &call = *static_cast<const Call *>(argument);
        std::array<double *, 3> data{};
        for (int i = 0; i <= call.task.inputs; i++)
            data[i] = reinterpret_cast<double *>(STARPU_MATRIX_GET_PTR(buffers[i]));
        run_task(call.task.body, *call.shape, data[0], data[1], data[2]);
    }

    void restart(const char *scheduler, int workers) {
        blocks_.clear();
        runtime_.emplace(scheduler, workers);
        for (double *first : graph_.block_addresses(matrix_.data()))
            blocks_.emplace_back(first, graph_.shape);
        for (int inputs = 0; inputs < std::ssize(codelets_); inputs++) {
            starpu_codelet &codelet = codelets_[inputs];
            starpu_codelet_init(&codelet);
            codelet.cpu_funcs[0] = execute;
            codelet.nbuffers = 1 + inputs;
            codelet.modes[0] = STARPU_RW;
            std::fill_n(codelet.modes + 1, inputs, STARPU_R);
        }
    }

    int cores_;
    TaskGraph graph_;
    HostArray<double> matrix_{graph_.cells()};
    std::vector<Call> calls_;
    std::array<starpu_codelet, 3> codelets_{}; // by the number of inputs
    std::optional<Runtime> runtime_;
    std::deque<Block> blocks_;
};

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    return bench::serve(
        argc, argv,
        {{"chain", bench::maker<bench::Chain>()}, {"graph", bench::maker<bench::Graph>()}});
}
