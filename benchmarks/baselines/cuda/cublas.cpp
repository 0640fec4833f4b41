// MatPow on cuBLAS: product, download and normalisation overlap in a ring. It is an executable of
// its own, so that the other CUDA baselines start without that library.
// Sizes: the order, the steps. Input: A. Result: the norms, as doubles, then the last M.
#include "normalise.hpp"
#include "runtime.hpp"

#include <baselines/common/host_array.hpp>

#include <cublas_v2.h>

#include <algorithm>

namespace bench {
namespace {

using Blas = std::unique_ptr<cublasContext, cublasStatus_t (*)(cublasHandle_t)>;

void check_blas(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS)
        throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

Blas make_blas(cudaStream_t stream) {
    cublasHandle_t handle = nullptr;
    check_blas(cublasCreate(&handle));
    Blas blas(handle, cublasDestroy);
    check_blas(cublasSetStream(handle, stream));
    return blas;
}

class MatPow : public Baseline {
  public:
    MatPow(const Job &job, bool threaded) : job_(job), threaded_(threaded) {
        for (int i = 0; i < depth; i++)
            slots_.push_back({device_array<float>(cells_), pinned_array<float>(cells_)});
        check(cudaMemcpy(a_.get(), job.input.data(), bytes_, cudaMemcpyHostToDevice));
        check(cudaDeviceSynchronize());
    }

    std::vector<Setting> settings() override { return host_.settings(threaded_ ? job_.cores : 1); }

    void reset() override {
        std::fill_n(m_.data(), cells_, 0);
        norms_.clear();
    }

    // A step is issued once the host has finished with its slot, so no stream waits for that.
    void run() override {
        int64_t issued = 0;
        for (int64_t step = 0; step < steps_; step++) {
            while (issued < std::min(steps_, step + depth))
                multiply_and_download(issued++);
            check(cudaEventSynchronize(slot(step).downloaded.get()));
            norms_.push_back(normalise(host_, slot(step).pinned.get(), m_.data(), cells_));
        }
    }

    std::string_view result() override {
        return result_.assign(bytes_of(norms_.data(), norms_.size())).append(m_.bytes());
    }

  private:
    static constexpr int depth = 3;

    struct Slot {
        CudaArray<float> power, pinned;
        Event computed = make_event(), downloaded = make_event();
    };

    Slot &slot(int64_t step) { return slots_[step % depth]; }

    // cuBLAS is column-major, so the factors change places.
    void multiply_and_download(int64_t step) {
        const Slot &to = slot(step);
        const float *previous = step == 0 ? a_.get() : slot(step - 1).power.get();
        const float one = 1, zero = 0;
        check_blas(cublasSgemm(blas_.get(), CUBLAS_OP_N, CUBLAS_OP_N, size_, size_, size_, &one,
                               a_.get(), size_, previous, size_, &zero, to.power.get(), size_));
        check(cudaEventRecord(to.computed.get(), compute_.get()));
        check(cudaStreamWaitEvent(download_.get(), to.computed.get()));
        check(cudaMemcpyAsync(to.pinned.get(), to.power.get(), bytes_, cudaMemcpyDeviceToHost,
                              download_.get()));
        check(cudaEventRecord(to.downloaded.get(), download_.get()));
    }

    const Job &job_;
    bool threaded_;
    int size_ = job_.sizes.at(0);
    int64_t steps_ = job_.sizes.at(1);
    size_t cells_ = size_t(size_) * size_, bytes_ = cells_ * sizeof(float);
    CudaArray<float> a_ = device_array<float>(cells_);
    Stream compute_ = make_stream(), download_ = make_stream();
    Blas blas_ = make_blas(compute_.get());
    std::vector<Slot> slots_;
    HostCopy host_;
    HostArray<float> m_{cells_, 1};
    std::vector<double> norms_;
    std::string result_;
};

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    using namespace bench;
    return serve(argc, argv,
                 {{"matpow", maker<MatPow>(false)}, {"matpow-threaded", maker<MatPow>(true)}});
}
