// The CUDASTF programs, in one file since its header takes a minute to compile.
#include "kernels.hpp"
#include "runtime.hpp"

#include <baselines/common/host_array.hpp>

#include <cuda/experimental/stf.cuh>

#include <cstring>
#include <numeric>

namespace bench {
namespace {

namespace stf = cuda::experimental::stf;

// CUDASTF aborts where there is no device, so this is asked first.
struct DevicePresent {
    DevicePresent() { check(cudaSetDevice(0)); }
};

// As the hand-written Hotspot, with the snapshot taken by host_launch.
class Hotspot : public Baseline, DevicePresent {
  public:
    explicit Hotspot(const Job &job) : job_(job) {
        for (int i = 0; i < depth; i++)
            grids_.push_back(make_grid());
    }
    ~Hotspot() override { context_.finalize(); }

    void reset() override {
        upload(grids_[0], job_.input_as<float>());
        upload(power_, job_.input_as<float>() + cells_);
        std::memset(snapshot_.data(), 0, cells_ * sizeof(float));
        check(cudaStreamSynchronize(context_.fence()));
    }

    void run() override {
        const HotspotModel model = hotspot_model(rows_, cols_);
        for (int64_t step = 1; step <= steps_; step++) {
            Grid &from = grids_[(step - 1) % depth], &to = grids_[step % depth];
            context_.task(power_.read(), from.read(), to.write())
                    ->*[&](cudaStream_t stream, auto power, auto temp, auto next) {
                            launch_hotspot(stream, rows_, cols_, model, power.data_handle(),
                                           temp.data_handle(), next.data_handle());
                        };
            // Writing `order_` keeps the snapshots in order.
            context_.host_launch(to.read(), order_.rw())
                    ->*[snapshot = snapshot_.data()](auto grid, auto) {
                            std::memcpy(snapshot, grid.data_handle(), grid.size() * sizeof(float));
                        };
        }
        check(cudaStreamSynchronize(context_.fence()));
    }

    std::string_view result() override { return snapshot_.bytes(); }

  private:
    using Grid = stf::logical_data<stf::slice<float>>;
    static constexpr int depth = 4;

    Grid make_grid() { return context_.logical_data(stf::shape_of<stf::slice<float>>(cells_)); }

    void upload(Grid &grid, const float *values) {
        context_.task(grid.write())->*[&](cudaStream_t stream, auto to) {
            check(cudaMemcpyAsync(to.data_handle(), values, cells_ * sizeof(float),
                                  cudaMemcpyHostToDevice, stream));
        };
    }

    const Job &job_;
    int64_t rows_ = job_.sizes.at(0), cols_ = job_.sizes.at(1), steps_ = job_.sizes.at(2);
    size_t cells_ = rows_ * cols_;
    HostArray<float> snapshot_{cells_};
    float order_value_[1] = {};
    stf::stream_ctx context_;
    Grid power_ = make_grid();
    Grid order_ = context_.logical_data(order_value_);
    std::vector<Grid> grids_;
};

// As the hand-written program, with a task for each launch.
class TinyLaunches : public Baseline, DevicePresent {
  public:
    explicit TinyLaunches(const Job &job) : job_(job), values_(job.sizes.at(0) * tiny_tile_size) {
        for (int64_t i = 0; i < job.sizes.at(0); i++)
            tiles_.push_back(
                context_.logical_data(stf::shape_of<stf::slice<uint32_t>>(tiny_tile_size)));
    }
    ~TinyLaunches() override { context_.finalize(); }

    void reset() override {
        std::iota(values_.begin(), values_.end(), 0);
        for (size_t i = 0; i < tiles_.size(); i++)
            context_.task(tiles_[i].write())->*[&](cudaStream_t stream, auto tile) {
                copy_tile(stream, tile.data_handle(), &values_[i * tiny_tile_size]);
            };
        check(cudaStreamSynchronize(context_.fence()));
    }

    void run() override {
        for (int64_t i = 0; i < job_.sizes.at(1); i++)
            submit(job_.input_as<TinyLaunch>()[i]);
        check(cudaStreamSynchronize(context_.fence()));
    }

    std::string_view result() override {
        for (size_t i = 0; i < tiles_.size(); i++)
            context_.task(tiles_[i].read())->*[&](cudaStream_t stream, auto tile) {
                copy_tile(stream, &values_[i * tiny_tile_size], tile.data_handle());
            };
        check(cudaStreamSynchronize(context_.fence()));
        return bytes_of(values_.data(), values_.size());
    }

  private:
    static void copy_tile(cudaStream_t stream, uint32_t *to, const uint32_t *from) {
        check(cudaMemcpyAsync(to, from, tiny_tile_size * sizeof *to, cudaMemcpyDefault, stream));
    }

    void submit(const TinyLaunch &launch) {
        auto &a = tiles_[launch.a], &b = tiles_[launch.b], &c = tiles_[launch.c];
        const auto with_three = [&](cudaStream_t stream, auto x, auto y, auto z) {
            launch_tiny(stream, launch, x.data_handle(), y.data_handle(), z.data_handle());
        };
        switch (launch.kernel) {
        case TinyKernel::link:
            context_.task(a.rw(), b.rw(), c.read())->*with_three;
            break;
        case TinyKernel::blend:
            context_.task(a.rw(), b.read(), c.read())->*with_three;
            break;
        case TinyKernel::absorb:
            context_.task(a.rw(), b.read())->*[&](cudaStream_t stream, auto x, auto y) {
                launch_tiny(stream, launch, x.data_handle(), y.data_handle(), nullptr);
            };
            break;
        case TinyKernel::scramble:
            context_.task(a.rw())->*[&](cudaStream_t stream, auto x) {
                launch_tiny(stream, launch, x.data_handle(), nullptr, nullptr);
            };
            break;
        }
    }

    const Job &job_;
    std::vector<uint32_t> values_;
    stf::stream_ctx context_;
    std::vector<stf::logical_data<stf::slice<uint32_t>>> tiles_;
};

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    return bench::serve(argc, argv,
                        {{"hotspot", bench::maker<bench::Hotspot>()},
                         {"tiny-launches", bench::maker<bench::TinyLaunches>()}});
}
