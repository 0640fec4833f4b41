// A backend whose devices have memories of their own and lanes that run late, so that transfers and
// races are tested without an accelerator. CTRL_MOCK_SEED seeds the delays.
//
// Three kernel names make a device misbehave:
//   mock_refuse_source   does not compile
//   mock_refuse_launch   is refused by the lane
//   mock_lose_device     loses the device when its turn comes
//
// A kernel whose name begins with mock_binary needs a configuration of its own.
#include "lane.hpp"

#include <array>
#include <cstdlib>
#include <string_view>

namespace mock {
namespace {

struct Model {
    const char *name;
    std::size_t mebibytes;
    int bus; // devices on one bus reach each other
    int compute_lanes;
    bool runs_cpu_kinds = false;
    bool pins = false;
    bool stages = false;
    bool addressable = true;
    bool shares_host_memory = false;
};

constexpr std::array<Model, 4> models{{
    {.name = "Mock that pins and stages",
     .mebibytes = 256,
     .bus = 0,
     .compute_lanes = 2,
     .runs_cpu_kinds = true,
     .pins = true,
     .stages = true},
    {.name = "Mock with a large memory", .mebibytes = 16384, .bus = 0, .compute_lanes = 1},
    {.name = "Mock with no peer and no addresses",
     .mebibytes = 64,
     .bus = 1,
     .compute_lanes = 3,
     .stages = true,
     .addressable = false},
    {.name = "Mock that shares the host's memory",
     .mebibytes = 256,
     .bus = 2,
     .compute_lanes = 2,
     .runs_cpu_kinds = true,
     .pins = true,
     .shares_host_memory = true},
}};

class Device : public backend::Device {
  public:
    Device(const Model &model, backend::Device &cpu, std::uint32_t seed)
        : model_(model), cpu_(cpu), next_seed_(seed),
          hardware_(model.mebibytes << 20, model.addressable, model.stages) {}

    std::unique_ptr<backend::Buffer> allocate(std::size_t bytes) override {
        hardware_.throw_if_lost();
        return hardware_.memory.allocate(bytes);
    }

    std::unique_ptr<backend::Buffer> pin(std::byte *host, std::size_t bytes) override {
        if (!model_.pins)
            return {};
        return std::make_unique<Buffer>(std::span(host, bytes), nullptr, true);
    }

    std::unique_ptr<backend::Buffer> allocate_staging(std::size_t bytes) override {
        if (!model_.stages)
            return {};
        return staging_.allocate(bytes);
    }

    std::unique_ptr<backend::Kernel> prepare(const CtrlPrototype &prototype,
                                             const CtrlImplementation &implementation) override {
        const std::string_view name = prototype.name;
        if (name == "mock_refuse_source")
            throw backend::Error(CTRL_ERROR_COMPILE, "the mock's compiler knows no not_declared");
        auto kernel = std::make_unique<Kernel>();
        kernel->on_cpu = cpu_.prepare(prototype, implementation);
        kernel->prototype = &prototype;
        if (name.starts_with("mock_binary"))
            kernel->configuration = kernel.get();
        kernel->fault = name == "mock_refuse_launch" ? Fault::refuse_launch
                        : name == "mock_lose_device" ? Fault::lose_device
                                                     : Fault::none;
        return kernel;
    }

    std::unique_ptr<backend::Lane> open_lane() override {
        return mock::open_lane(hardware_, cpu_, next_seed_++);
    }

    bool reaches(backend::Device &peer) override {
        return static_cast<Device &>(peer).model_.bus == model_.bus;
    }

  private:
    const Model &model_;
    backend::Device &cpu_;
    std::atomic<std::uint32_t> next_seed_;
    Hardware hardware_;
    Memory staging_{std::size_t{1} << 30, true};
};

class Backend : public backend::Backend {
  public:
    explicit Backend(const backend::Host &host) : cpu_(host.cpu) {
        if (const char *seed = std::getenv("CTRL_MOCK_SEED"))
            seed_ = std::stoul(seed);
    }

    std::vector<backend::DeviceInfo> enumerate() override {
        std::vector<backend::DeviceInfo> devices;
        for (const Model &model : models) {
            backend::DeviceInfo &info = devices.emplace_back();
            info.model = model.name;
            info.memory = model.mebibytes << 20;
            info.units = model.compute_lanes;
            info.peak_gflops = 1e9; // "auto" must pass over an emulator, however fast
            info.emulator = true;
            info.any_thread_drives = !model.pins || model.shares_host_memory;
            info.mixes_downloads = model.stages;
            info.shares_host_memory = model.shares_host_memory;
            info.compute_lanes = model.compute_lanes;
            if (model.runs_cpu_kinds)
                info.kinds = {CTRL_KIND_CPULIB, CTRL_KIND_CPU};
            info.kinds.push_back(CTRL_KIND_GENERIC);
        }
        return devices;
    }

    std::unique_ptr<backend::Device> open(int index) override {
        return std::make_unique<Device>(models.at(index), cpu_, seed_ * 1000 + index * 100);
    }

  private:
    backend::Device &cpu_;
    std::uint32_t seed_ = 1;
};

} // namespace
} // namespace mock

CTRL_BACKEND(mock::Backend);
