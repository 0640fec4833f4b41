// Hotspot and Himeno in MPI, one thread a rank. Each step posts the halos, computes the interior,
// waits, and computes the rims.
#include "loops.h"

#include <apps/hotspot/model.hpp>
#include <baselines/common/baseline.hpp>
#include <baselines/common/host_array.hpp>
#include <baselines/common/rank_channel.hpp>

#include <mpi.h>

#include <algorithm>
#include <array>

namespace bench {
namespace {

int ask(int (*what)(MPI_Comm, int *)) {
    int answer = 0;
    what(MPI_COMM_WORLD, &answer);
    return answer;
}

// A grid in slabs of its first dimension, which the ranks divide. This rank's slabs are 1 to
// `count_`, between two halos. The input starts with the grid.
class Slabs : public Baseline {
  public:
    Slabs(const Job &job, int64_t area) : job_(job), area_(area) {}

    std::vector<Setting> settings() override {
        std::vector<Setting> all;
        const auto offer = [&](const char *name, const SlabLoops &loops) {
            all.push_back({name, [this, &loops] { loops_ = &loops; }});
        };
#ifdef __x86_64__
        if (__builtin_cpu_supports("avx2"))
            offer("AVX2", slabs_avx2);
        if (__builtin_cpu_supports("avx512bw")) {
            offer("AVX-512", slabs_avx512_zmm);
            offer("AVX-512, 256 bits", slabs_avx512_ymm);
        }
#endif
        if (all.empty())
            offer("portable", slabs_portable);
        return all;
    }

    void reset() override {
        for (float *grid : {now_, next_})
            std::copy_n(job_.input_as<float>() + first_ * area_, count_ * area_, grid + area_);
        MPI_Barrier(MPI_COMM_WORLD);
    }

    std::string_view result() override {
        result_.resize(rank_ == 0 ? job_.sizes[0] * area_ * sizeof(float) : 0);
        const int count = static_cast<int>(count_ * area_);
        MPI_Gather(now_ + area_, count, MPI_FLOAT, result_.data(), count, MPI_FLOAT, 0,
                   MPI_COMM_WORLD);
        return result_;
    }

  protected:
    template <class Compute>
    void step(const Compute &compute) {
        const int before = rank_ > 0 ? rank_ - 1 : MPI_PROC_NULL;
        const int after = rank_ < ranks_ - 1 ? rank_ + 1 : MPI_PROC_NULL;
        const int size = static_cast<int>(area_);
        std::array<MPI_Request, 4> halos{};
        MPI_Irecv(now_, size, MPI_FLOAT, before, 0, MPI_COMM_WORLD, &halos[0]);
        MPI_Irecv(now_ + (count_ + 1) * area_, size, MPI_FLOAT, after, 0, MPI_COMM_WORLD,
                  &halos[1]);
        MPI_Isend(now_ + area_, size, MPI_FLOAT, before, 0, MPI_COMM_WORLD, &halos[2]);
        MPI_Isend(now_ + count_ * area_, size, MPI_FLOAT, after, 0, MPI_COMM_WORLD, &halos[3]);
        compute(2, count_);
        MPI_Waitall(halos.size(), halos.data(), MPI_STATUSES_IGNORE);
        compute(1, 2);
        compute(count_, count_ + 1);
        std::swap(now_, next_);
    }

    const Job &job_;
    const SlabLoops *loops_ = nullptr;
    const int rank_ = ask(MPI_Comm_rank), ranks_ = ask(MPI_Comm_size);
    const int64_t area_, count_ = job_.sizes.at(0) / ranks_, first_ = rank_ * count_;
    const size_t cells_ = (count_ + 2) * area_;
    HostArray<float> one_{cells_, 1}, other_{cells_, 2};
    float *now_ = one_.data(), *next_ = other_.data();
    std::string result_;
};

// Sizes: rows, columns, steps. Input: the temperatures, then the power.
class Hotspot : public Slabs {
  public:
    explicit Hotspot(const Job &job) : Slabs(job, job.sizes.at(1)) {
        std::copy_n(job.input_as<float>() + (job.sizes[0] + first_) * area_, count_ * area_,
                    power_.data() + area_);
    }

    void run() override {
        const HotspotModel model = hotspot_model(job_.sizes[0], area_);
        for (int64_t done = 0; done < job_.sizes.at(2); done++) {
            // A neighbour past the edge is the cell itself.
            if (rank_ == 0)
                std::copy_n(now_ + area_, area_, now_);
            if (rank_ == ranks_ - 1)
                std::copy_n(now_ + count_ * area_, area_, now_ + (count_ + 1) * area_);
            step([&](int64_t first, int64_t end) {
                loops_->hotspot(first, end, area_, {model.gain, model.gx, model.gy, model.gz},
                                power_.data(), now_, next_);
            });
        }
    }

  private:
    HostArray<float> power_{cells_, 0};
};

// Sizes: planes, rows, columns, steps. Input: the pressures, then each plane's coefficients.
class Himeno : public Slabs {
  public:
    explicit Himeno(const Job &job) : Slabs(job, job.sizes.at(1) * job.sizes.at(2)) {
        const float *given = job.input_as<float>() + (job.sizes[0] + first_ * arrays) * area_;
        for (int64_t n = 0; n < count_ * arrays; n++)
            std::copy_n(given + n * area_, area_,
                        coefficients_.data() + n % arrays * apart_ + (n / arrays + 1) * area_);
    }

    // Each step's residual crosses the ranks during the next step.
    void run() override {
        const int64_t least = rank_ == 0 ? 2 : 1, most = count_ + (rank_ < ranks_ - 1);
        MPI_Request residual = MPI_REQUEST_NULL;
        for (int64_t done = 0; done < job_.sizes.at(3); done++) {
            double sum = 0;
            step([&](int64_t first, int64_t end) {
                sum += loops_->himeno(std::max(first, least), std::min(end, most), job_.sizes[1],
                                      job_.sizes[2], apart_, coefficients_.data(), now_, next_);
            });
            MPI_Wait(&residual, MPI_STATUS_IGNORE);
            gosa_ = static_cast<float>(sum);
            MPI_Iallreduce(MPI_IN_PLACE, &gosa_, 1, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD, &residual);
        }
        MPI_Wait(&residual, MPI_STATUS_IGNORE);
    }

    std::string_view result() override {
        Slabs::result();
        return result_ += bytes_of(&gosa_, 1);
    }

  private:
    static constexpr int64_t arrays = 12;
    // Five cache lines of padding keep the arrays out of one another's sets.
    int64_t apart_ = static_cast<int64_t>(cells_) + 80;
    HostArray<float> coefficients_{size_t(arrays * apart_), 0};
    float gosa_ = 0;
};

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    using namespace bench;
    MPI_Init(&argc, &argv);
    connect_rank();
    const int status =
        serve(argc, argv, {{"hotspot", maker<Hotspot>()}, {"himeno", maker<Himeno>()}});
    return status == 0 ? MPI_Finalize() : status;
}
