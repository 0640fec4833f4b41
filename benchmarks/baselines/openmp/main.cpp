// Hotspot, Sobel, Himeno and saxpy in OpenMP, with the fastest instruction set that this machine
// has, and task graphs with `depend`.
#include "loops.h"

#include <apps/hotspot/model.hpp>
#include <baselines/common/baseline.hpp>
#include <baselines/common/host_array.hpp>
#include <baselines/common/task_graph.hpp>

#include <omp.h>

#include <algorithm>

namespace bench {
namespace {

// In parallel, so that each page lands near the thread that will use it.
template <class T>
void fill(const HostArray<T> &array, const T *values) {
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < array.size(); i++)
        array.data()[i] = values[i];
}

class OpenmpBaseline : public Baseline {
  public:
    explicit OpenmpBaseline(const Job &job) : job_(job) { omp_set_num_threads(job.cores); }

    std::vector<Setting> settings() override {
        const auto use = [this](const char *name, const Loops &loops) {
            return Setting{name, [this, &loops] { loops_ = &loops; }};
        };
#ifdef __x86_64__
        if (__builtin_cpu_supports("avx512bw"))
            return {use("AVX-512", loops_avx512_zmm), use("AVX-512, 256 bits", loops_avx512_ymm),
                    use("AVX2", loops_avx2)};
        if (__builtin_cpu_supports("avx2"))
            return {use("AVX2", loops_avx2)};
#endif
        return {use("portable", loops_portable)};
    }

  protected:
    const Job &job_;
    const Loops *loops_ = nullptr;
};

// Sizes: rows, columns, steps. Input: the temperatures, then the power.
class Hotspot : public OpenmpBaseline {
  public:
    using OpenmpBaseline::OpenmpBaseline;

    void reset() override {
        fill(temp_, job_.input_as<float>());
        fill(power_, job_.input_as<float>() + temp_.size());
    }
    void run() override {
        const auto [gain, gx, gy, gz] = hotspot_model(rows_, cols_);
        loops_->hotspot(steps_, rows_, cols_, {gain, gx, gy, gz}, power_.data(), temp_.data(),
                        next_.data());
    }
    std::string_view result() override { return (steps_ % 2 ? next_ : temp_).bytes(); }

  private:
    int64_t rows_ = job_.sizes.at(0), cols_ = job_.sizes.at(1), steps_ = job_.sizes.at(2);
    size_t cells_ = rows_ * cols_;
    HostArray<float> power_{cells_, 0}, temp_{cells_, 1}, next_{cells_, 2};
};

// Sizes: rows, columns, passes, the threshold. Input: one plane.
class Sobel : public OpenmpBaseline {
  public:
    using OpenmpBaseline::OpenmpBaseline;

    void reset() override {
        fill(in_, job_.input_as<uint8_t>());
        fill(out_, job_.input_as<uint8_t>());
    }
    void run() override {
        loops_->sobel(job_.sizes.at(2), job_.sizes.at(0), job_.sizes.at(1), job_.sizes.at(3),
                      in_.data(), out_.data());
    }
    std::string_view result() override { return out_.bytes(); }

  private:
    HostArray<uint8_t> in_{job_.input.size(), 0}, out_{job_.input.size(), 1};
};

// Sizes: elements, passes, the factor. Input: x, which y starts as too.
class Saxpy : public OpenmpBaseline {
  public:
    using OpenmpBaseline::OpenmpBaseline;

    void reset() override {
        fill(x_, job_.input_as<float>());
        fill(y_, job_.input_as<float>());
    }
    void run() override {
        loops_->saxpy(job_.sizes.at(1), count_, job_.sizes.at(2), x_.data(), y_.data());
    }
    std::string_view result() override { return y_.bytes(); }

  private:
    size_t count_ = job_.sizes.at(0);
    HostArray<float> x_{count_, 0}, y_{count_, 1};
};

// Sizes: planes, rows, columns, steps. Input: the pressures, then each plane's twelve arrays of
// coefficients. Result: the pressures, then gosa.
class Himeno : public OpenmpBaseline {
  public:
    explicit Himeno(const Job &job) : OpenmpBaseline(job) {
        const float *given = job_.input_as<float>() + p_.size();
#pragma omp parallel for schedule(static)
        for (int64_t i = 0; i < planes_; i++)
            for (int64_t n = 0; n < arrays; n++)
                std::copy_n(given + (i * arrays + n) * area_, area_,
                            coefficients_.data() + n * apart_ + i * area_);
    }

    void reset() override {
        fill(p_, job_.input_as<float>());
        fill(next_, job_.input_as<float>());
    }
    void run() override {
        gosa_ = loops_->himeno(steps_, planes_, rows_, cols_, apart_, coefficients_.data(),
                               p_.data(), next_.data());
    }
    std::string_view result() override {
        return (result_ = (steps_ % 2 ? next_ : p_).bytes()) += bytes_of(&gosa_, 1);
    }

  private:
    static constexpr int64_t arrays = 12;
    int64_t planes_ = job_.sizes.at(0), rows_ = job_.sizes.at(1), cols_ = job_.sizes.at(2);
    int64_t steps_ = job_.sizes.at(3), area_ = rows_ * cols_;
    // Five cache lines of padding keep the arrays out of one another's sets.
    int64_t apart_ = planes_ * area_ + 80;
    HostArray<float> coefficients_{size_t(arrays * apart_), 0};
    HostArray<float> p_{size_t(planes_ * area_), 1}, next_{p_.size(), 2};
    float gosa_ = 0;
    std::string result_;
};

// Sizes: those of a TaskGraph. Result: the matrix.
class Graph : public Baseline {
  public:
    explicit Graph(const Job &job) : graph_(job.sizes) { omp_set_num_threads(job.cores); }

    void reset() override { graph_.fill(matrix_.data()); }
    void run() override {
#pragma omp parallel
#pragma omp single
        for (const Task &task : graph_.tasks)
            submit(task.body, task.inputs, at_[task.blocks[0]], at_[task.blocks[1]],
                   at_[task.blocks[2]]);
    }
    std::string_view result() override {
        return matrix_.bytes();
    }

  private:
    // A block's first element stands for it.
    void submit(TaskBody body, int inputs, double *own, const double *a, const double *b) const {
        if (inputs == 0) {
#pragma omp task depend(inout : *own)
            run_task(body, graph_.shape, own, nullptr, nullptr);
        } else if (inputs == 1) {
#pragma omp task depend(inout : *own) depend(in : *a)
            run_task(body, graph_.shape, own, a, nullptr);
        } else {
#pragma omp task depend(inout : *own) depend(in : *a, *b)
            run_task(body, graph_.shape, own, a, b);
        }
    }

    TaskGraph graph_;
    HostArray<double> matrix_{graph_.cells()};
    std::vector<double *> at_ = graph_.block_addresses(matrix_.data());
};

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    using namespace bench;
    return serve(argc, argv,
                 {{"hotspot", maker<Hotspot>()},
                  {"sobel", maker<Sobel>()},
                  {"saxpy", maker<Saxpy>()},
                  {"himeno", maker<Himeno>()},
                  {"graph", maker<Graph>()}});
}
