// Hotspot with a kernel for each step. Snapshots overlap it in a ring of downloads and host copies.
#include "kernels.hpp"
#include "runtime.hpp"
#include "workloads.hpp"
#include <baselines/common/host_copy.hpp>

#include <baselines/common/host_array.hpp>

#include <cstring>

namespace bench {
namespace {

class HotspotRing : public Baseline {
  public:
    explicit HotspotRing(const Job &job) : job_(job) {
        for (int i = 0; i < depth; i++)
            slots_.push_back(
                {device_array<float>(cells_), pinned_array<float>(cells_), &snapshot_});
    }

    void reset() override {
        const float *temp = job_.input_as<float>();
        check(cudaMemcpy(slot(0).grid.get(), temp, bytes_, cudaMemcpyHostToDevice));
        check(cudaMemcpy(power_.get(), temp + cells_, bytes_, cudaMemcpyHostToDevice));
        std::memset(snapshot_.data(), 0, bytes_);
        // A copy from pageable memory may return before it has landed.
        check(cudaDeviceSynchronize());
    }

    std::string_view result() override { return snapshot_.bytes(); }

  protected:
    static constexpr int depth = 4;

    // Holds the grid after a step, until `depth` steps later.
    struct Slot {
        CudaArray<float> grid, pinned;
        const HostArray<float> *snapshot;
        Event computed = make_event(), downloaded = make_event(), copied = make_event();
    };

    Slot &slot(int64_t step) { return slots_[step % depth]; }

    void compute_and_download(int64_t step) {
        const Slot &to = slot(step);
        launch_hotspot(compute_.get(), rows_, cols_, model_, power_.get(),
                       slot(step - 1).grid.get(), to.grid.get());
        check(cudaEventRecord(to.computed.get(), compute_.get()));
        check(cudaStreamWaitEvent(download_.get(), to.computed.get()));
        check(cudaMemcpyAsync(to.pinned.get(), to.grid.get(), bytes_, cudaMemcpyDeviceToHost,
                              download_.get()));
        check(cudaEventRecord(to.downloaded.get(), download_.get()));
    }

    const Job &job_;
    int64_t rows_ = job_.sizes.at(0), cols_ = job_.sizes.at(1), steps_ = job_.sizes.at(2);
    size_t cells_ = rows_ * cols_, bytes_ = cells_ * sizeof(float);
    HotspotModel model_ = hotspot_model(rows_, cols_);
    HostArray<float> snapshot_{cells_};
    CudaArray<float> power_ = device_array<float>(cells_);
    Stream compute_ = make_stream(), download_ = make_stream();
    std::vector<Slot> slots_;
};

class WithHostFunction : public HotspotRing {
  public:
    using HotspotRing::HotspotRing;

    void run() override {
        for (int64_t step = 1; step <= steps_; step++) {
            Slot &to = slot(step);
            // These await the slot's previous use. An event that was never recorded is complete.
            check(cudaStreamWaitEvent(compute_.get(), to.downloaded.get()));
            check(cudaStreamWaitEvent(download_.get(), to.copied.get()));
            compute_and_download(step);
            check(cudaStreamWaitEvent(host_.get(), to.downloaded.get()));
            check(cudaLaunchHostFunc(host_.get(), take_snapshot, &to));
            check(cudaEventRecord(to.copied.get(), host_.get()));
        }
        check(cudaStreamSynchronize(host_.get()));
    }

  private:
    static void take_snapshot(void *argument) {
        const Slot &from = *static_cast<const Slot *>(argument);
        std::memcpy(from.snapshot->data(), from.pinned.get(), from.snapshot->bytes().size());
    }

    Stream host_ = make_stream();
};

class WithThreads : public HotspotRing {
  public:
    using HotspotRing::HotspotRing;

    std::vector<Setting> settings() override { return copy_.settings(job_.cores); }

    // A step is issued once the host has finished with its slot, so no stream waits for that.
    void run() override {
        int64_t issued = 0;
        for (int64_t step = 1; step <= steps_; step++) {
            while (issued < std::min(steps_, step - 1 + depth))
                compute_and_download(++issued);
            check(cudaEventSynchronize(slot(step).downloaded.get()));
            copy_.copy_together(snapshot_.data(), slot(step).pinned.get(), bytes_);
        }
    }

  private:
    HostCopy copy_;
};

class Resident : public HotspotRing {
  public:
    using HotspotRing::HotspotRing;

    void run() override {
        for (int64_t step = 1; step <= steps_; step++)
            launch_hotspot(compute_.get(), rows_, cols_, model_, power_.get(), grid(step - 1),
                           grid(step));
        check(cudaStreamSynchronize(compute_.get()));
    }

    std::string_view result() override {
        check(cudaMemcpy(snapshot_.data(), grid(steps_), bytes_, cudaMemcpyDeviceToHost));
        return snapshot_.bytes();
    }

  private:
    float *grid(int64_t step) { return slot(step % 2).grid.get(); }
};

} // namespace

BaselineMaker hotspot_resident() {
    return maker<Resident>();
}

BaselineMaker hotspot_with_host_function() {
    return maker<WithHostFunction>();
}

BaselineMaker hotspot_with_threads() {
    return maker<WithThreads>();
}

} // namespace bench
