// Sobel from and to pageable memory. Each host thread stages whole frames through its own pinned
// buffers and streams, so that the threads never wait for one another.
#include "kernels.hpp"
#include "runtime.hpp"
#include "workloads.hpp"
#include <baselines/common/host_copy.hpp>

#include <apps/sobel/frame.hpp>

#include <algorithm>
#include <atomic>
#include <exception>

namespace bench {
namespace {

class StagedSobel : public Baseline {
  public:
    StagedSobel(const Job &job, bool threaded)
        : job_(job), threaded_(threaded), rings_(threaded ? job.cores : 1) {
        for (Ring &ring : rings_)
            for (int i = 0; i < (threaded ? 2 : 3); i++)
                ring.push_back({pinned_array<uint8_t>(bytes_), pinned_array<uint8_t>(bytes_),
                                device_array<uint8_t>(bytes_), device_array<uint8_t>(bytes_)});
    }

    std::vector<Setting> settings() override { return copy_.settings(threaded_ ? job_.cores : 1); }

    void reset() override { std::ranges::fill(output_, 0); }

    void run() override {
        std::atomic<int64_t> next_frame = 0;
        std::exception_ptr failure;
#pragma omp parallel for num_threads(copy_.threads) schedule(static)
        for (int thread = 0; thread < copy_.threads; thread++) {
            try {
                filter_frames(rings_[thread], next_frame);
            } catch (...) {
#pragma omp critical
                failure = std::current_exception();
            }
        }
        if (failure)
            std::rethrow_exception(failure);
    }

    std::string_view result() override {
        return bytes_of(output_.data(), output_.size());
    }

  private:
    struct Slot {
        CudaArray<uint8_t> pinned_in, pinned_out, in, out;
        Stream stream = make_stream();
        uint8_t *destination = nullptr; // of the frame in flight
    };
    using Ring = std::vector<Slot>;

    // Two threads that meet on one frame of the clip, a lap apart, write the same bytes.
    void filter_frames(Ring &ring, std::atomic<int64_t> &next_frame) {
        size_t turn = 0;
        for (int64_t frame = next_frame++; frame < frames_; frame = next_frame++) {
            Slot &slot = ring[turn++ % ring.size()];
            finish(slot);
            start(slot, frame * bytes_ % output_.size());
        }
        for (size_t i = 0; i < ring.size(); i++)
            finish(ring[(turn + i) % ring.size()]);
    }

    void start(Slot &slot, size_t position) {
        cudaStream_t stream = slot.stream.get();
        copy_.copy(slot.pinned_in.get(), job_.input.data() + position, bytes_);
        check(cudaMemcpyAsync(slot.in.get(), slot.pinned_in.get(), bytes_, cudaMemcpyHostToDevice,
                              stream));
        size_t offset = 0;
        for (const PlaneSize &plane : layout_) {
            launch_sobel(stream, plane.rows, plane.cols, slot.in.get() + offset,
                         slot.out.get() + offset);
            offset += plane.bytes();
        }
        check(cudaMemcpyAsync(slot.pinned_out.get(), slot.out.get(), bytes_, cudaMemcpyDeviceToHost,
                              stream));
        slot.destination = output_.data() + position;
    }

    void finish(Slot &slot) const {
        if (!slot.destination)
            return;
        check(cudaStreamSynchronize(slot.stream.get()));
        copy_.copy(slot.destination, slot.pinned_out.get(), bytes_);
        slot.destination = nullptr;
    }

    const Job &job_;
    bool threaded_;
    FrameLayout layout_ = yuv420_layout(job_.sizes.at(0), job_.sizes.at(1));
    int64_t frames_ = job_.sizes.at(2);
    size_t bytes_ = frame_bytes(layout_);
    std::vector<uint8_t> output_ = std::vector<uint8_t>(job_.input.size());
    std::vector<Ring> rings_; // one for each thread
    HostCopy copy_;
};

} // namespace

BaselineMaker sobel_with_one_thread() {
    return maker<StagedSobel>(false);
}

BaselineMaker sobel_with_threads() {
    return maker<StagedSobel>(true);
}

} // namespace bench
