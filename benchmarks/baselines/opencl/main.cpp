// Puts the hand-written OpenCL programs under the clock. The first two sizes of a job say whether
// the device is an FPGA, and its index.
#include "hotspot_async.hpp"
#include "hotspot_sync.hpp"
#include "matpow_async.hpp"
#include "matpow_sync.hpp"
#include "sobel_async.hpp"
#include "sobel_sync.hpp"

#include <baselines/common/host_copy.hpp>

#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace bench::opencl {
namespace {

constexpr const char *hotspot_source =
#include "hotspot_step.cl.inc"
    ;
constexpr const char *matmul_source =
#include "matmul.cl.inc"
    ;
constexpr const char *sobel_source =
#include "sobel_filter.cl.inc"
    ;

// `ctrl fpga build` appends a seal, which the emulator refuses. It ends in the size of the vendor's
// bytes, a checksum and a mark, of 8 bytes each.
std::string without_seal(std::string binary) {
    if (uint64_t size = 0; binary.size() >= 24 && binary.ends_with("CTRLFPGA")) {
        std::memcpy(&size, &binary[binary.size() - 24], sizeof size);
        binary.resize(std::min<uint64_t>(size, binary.size()));
    }
    return binary;
}

std::string emulator_binary(const std::string &kernel) {
    const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    for (const auto &entry : std::filesystem::directory_iterator(folder)) {
        const std::string name = entry.path().filename();
        if (name.starts_with(kernel + "_") && name.ends_with("_emu_Ref.aocx")) {
            std::ifstream file(entry.path(), std::ios::binary);
            return without_seal({std::istreambuf_iterator<char>(file), {}});
        }
    }
    throw Unavailable(kernel + "'s _emu_Ref.aocx was not built");
}

class OpenclBaseline : public Baseline {
  public:
    OpenclBaseline(const Job &job, const char *kernel, const char *source)
        : job_(job), device_(job.sizes.at(0), job.sizes.at(1),
                             job.sizes.at(0) ? emulator_binary(kernel) : source, kernel) {}

    // The host's threads compete with the driver's, so fewer may be faster.
    std::vector<Setting> settings() override {
        std::vector<Setting> all;
        for (const int threads : thread_counts(job_.cores))
            all.push_back({"host threads: " + std::to_string(threads),
                           [threads] { omp_set_num_threads(threads); }});
        return all;
    }

  protected:
    int64_t size(size_t index) const { return job_.sizes.at(2 + index); }

    // The input is on the device before the clock starts.
    static void fill(Array<float> &array, const cl::CommandQueue &queue, const float *values) {
        std::memcpy(array.open(queue), values, array.bytes);
        array.send(queue);
        queue.finish();
    }

    const Job &job_;
    Device device_;
};

// Rows, columns and steps.
template <class Program>
class TimedHotspot : public OpenclBaseline {
  public:
    explicit TimedHotspot(const Job &job) : OpenclBaseline(job, "hotspot_step", hotspot_source) {}

    void reset() override {
        fill(program_.grids[0], program_.compute, job_.input_as<float>());
        fill(program_.power, program_.compute, job_.input_as<float>() + program_.cells);
        std::ranges::fill(program_.snapshot, 0);
    }
    void run() override { program_.run(size(2)); }
    std::string_view result() override {
        return bytes_of(program_.snapshot.data(), program_.cells);
    }

  private:
    Program program_{device_, int(size(0)), int(size(1))};
};

// Size and steps. The result is the norms, then the last normalised power.
template <class Program>
class TimedMatPow : public OpenclBaseline {
  public:
    explicit TimedMatPow(const Job &job) : OpenclBaseline(job, "matmul", matmul_source) {}

    void reset() override {
        fill(program_.a, program_.compute, job_.input_as<float>());
        std::ranges::fill(program_.m, 0);
    }
    void run() override { norms_ = program_.run(size(1)); }
    std::string_view result() override {
        result_ = bytes_of(norms_.data(), norms_.size());
        return result_.append(bytes_of(program_.m.data(), program_.cells));
    }

  private:
    Program program_{device_, int(size(0))};
    std::vector<double> norms_;
    std::string result_;
};

// Width, height, frames and threshold.
template <class Program>
class TimedSobel : public OpenclBaseline {
  public:
    explicit TimedSobel(const Job &job) : OpenclBaseline(job, "sobel_filter", sobel_source) {}

  protected:
    void filter(const FrameSource &source, const FrameSink &sink) {
        program_.run(size(2), source, sink, int(size(3)));
    }

  private:
    Program program_{device_, yuv420_layout(size(0), size(1))};
};

// Goes round the clip that is its input.
template <class Program>
class SobelInMemory : public TimedSobel<Program> {
  public:
    using TimedSobel<Program>::TimedSobel;

    std::vector<Setting> settings() override { return copy_.settings(this->job_.cores); }
    void reset() override { std::ranges::fill(output_, 0); }
    void run() override {
        const auto *input = this->job_.template input_as<uint8_t>();
        size_t read = 0, written = 0;
        this->filter(
            [&](uint8_t *to, size_t bytes) {
                copy_.copy_together(to, input + read, bytes);
                read = (read + bytes) % output_.size();
            },
            [&](const uint8_t *from, size_t bytes) {
                copy_.copy_together(&output_[written], from, bytes);
                written = (written + bytes) % output_.size();
            });
    }
    std::string_view result() override { return bytes_of(output_.data(), output_.size()); }

  private:
    std::vector<uint8_t> output_ = std::vector<uint8_t>(this->job_.input.size());
    HostCopy copy_;
};

// Its input is the path of a raw clip, and its result that of the filtered one.
template <class Program>
class SobelInFiles : public TimedSobel<Program> {
  public:
    using TimedSobel<Program>::TimedSobel;

    std::vector<Setting> settings() override { return {}; }
    void reset() override { std::filesystem::remove(output_); }
    void run() override {
        std::ifstream input(this->job_.input, std::ios::binary);
        std::ofstream output(output_, std::ios::binary);
        this->filter(
            [&](uint8_t *to, size_t bytes) { input.read(reinterpret_cast<char *>(to), bytes); },
            [&](const uint8_t *from, size_t bytes) {
                output.write(reinterpret_cast<const char *>(from), bytes);
            });
        if (!input || !output.flush())
            throw std::runtime_error("cannot filter " + this->job_.input + " into " + output_);
    }
    std::string_view result() override { return output_; }

  private:
    std::string output_ = this->job_.input + "." + std::to_string(getpid());
};

} // namespace
} // namespace bench::opencl

int main(int argc, char **argv) {
    using namespace bench;
    using namespace bench::opencl;
    return serve(argc, argv,
                 {{"hotspot-sync", maker<TimedHotspot<SyncHotspot>>()},
                  {"hotspot-async", maker<TimedHotspot<AsyncHotspot>>()},
                  {"matpow-sync", maker<TimedMatPow<SyncMatPow>>()},
                  {"matpow-async", maker<TimedMatPow<AsyncMatPow>>()},
                  {"sobel-sync", maker<SobelInMemory<SyncSobel>>()},
                  {"sobel-async", maker<SobelInMemory<AsyncSobel>>()},
                  {"sobel-files-sync", maker<SobelInFiles<SyncSobel>>()},
                  {"sobel-files-async", maker<SobelInFiles<AsyncSobel>>()}});
}
