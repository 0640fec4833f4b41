// A program of tiny kernels on one stream, which orders them with no events.
#include "kernels.hpp"
#include "runtime.hpp"
#include "workloads.hpp"

#include <numeric>
#include <span>

namespace bench {
namespace {

class TinyLaunches : public Baseline {
  public:
    explicit TinyLaunches(const Job &job)
        : program_(job.input_as<TinyLaunch>(), job.sizes.at(1)),
          values_(job.sizes.at(0) * tiny_tile_size) {}

    void reset() override {
        std::iota(values_.begin(), values_.end(), 0);
        check(cudaMemcpy(tiles_.get(), values_.data(), bytes_, cudaMemcpyHostToDevice));
        check(cudaDeviceSynchronize());
    }

    void run() override {
        for (const TinyLaunch &launch : program_)
            launch_tiny(stream_.get(), launch, tile(launch.a), tile(launch.b), tile(launch.c));
        check(cudaStreamSynchronize(stream_.get()));
    }

    std::string_view result() override {
        check(cudaMemcpy(values_.data(), tiles_.get(), bytes_, cudaMemcpyDeviceToHost));
        return bytes_of(values_.data(), values_.size());
    }

  private:
    uint32_t *tile(size_t number) const { return tiles_.get() + number * tiny_tile_size; }

    std::span<const TinyLaunch> program_;
    std::vector<uint32_t> values_;
    size_t bytes_ = values_.size() * sizeof(uint32_t);
    CudaArray<uint32_t> tiles_ = device_array<uint32_t>(values_.size());
    Stream stream_ = make_stream();
};

} // namespace

BaselineMaker tiny_launches() {
    return maker<TinyLaunches>();
}

} // namespace bench
