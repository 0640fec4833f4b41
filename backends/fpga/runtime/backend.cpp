// The fpga plugin: Intel's and AMD's boards and their emulators, through their OpenCL runtimes.
#include "fpga/runtime/lane.hpp"
#include "opencl/discovery.hpp"
#include "opencl/host_memory.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ctrl::fpga {
namespace {

class Device final : public backend::Device {
  public:
    Device(const backend::Host &host, const cl::Device &device, const BoardIdentity &identity,
           bool in_place)
        : host_(host), in_place_(in_place), context_(device), memory_(context_, identity.vendor),
          catalog_(context_, identity), board_(context_, identity.vendor, memory_) {
        // Not an error, since the pin may be meant for another vendor's board.
        for (const auto &[kernel, variant] : pins_.from_environment())
            if (!catalog_.holds(kernel))
                fmt::print(stderr,
                           "ctrl: warning: CTRL_FPGA_VARIANT names the kernel '{}', which no "
                           "binary for this device holds\n",
                           kernel);
    }

    std::unique_ptr<backend::Buffer> allocate(std::size_t bytes) override {
        return memory_.allocate(bytes);
    }

    std::unique_ptr<backend::Buffer> pin(std::byte *host, std::size_t bytes) override {
        return in_place_ ? memory_.lend(host, bytes) : nullptr;
    }

    std::unique_ptr<backend::Kernel> prepare(const CtrlPrototype &prototype,
                                             const CtrlImplementation &) override {
        return std::make_unique<Kernel>(catalog_, pins_, prototype);
    }

    std::unique_ptr<backend::Kernel> join(std::span<const backend::Member> members) override {
        return std::make_unique<Kernel>(catalog_, pins_, members);
    }

    void pin_variant(const std::string &kernel, const std::string &variant) override {
        pins_.set(kernel, variant);
    }

    [[nodiscard]] std::uint64_t reloads() const override { return board_.loads(); }

    std::unique_ptr<backend::Lane> open_lane() override {
        return std::make_unique<Lane>(host_, board_);
    }

  private:
    const backend::Host &host_;
    bool in_place_;
    opencl::Context context_;
    Memory memory_;
    Catalog catalog_;
    Pins pins_;
    Board board_;
};

Vendor vendor_of(const opencl::FoundDevice &found) {
    return found.family == opencl::Family::xilinx ? Vendor::amd : Vendor::intel;
}

// Boards that report unified memory share only what their own driver has allocated.
bool shares_host_memory(const opencl::FoundDevice &found) {
    return found.family == opencl::Family::intel_fpga_emulator && !opencl::memory_setting() &&
           opencl::works_in_place(opencl::Context(found.device));
}

class Backend final : public backend::Backend {
  public:
    explicit Backend(const backend::Host &host) : host_(host) {}

    std::vector<backend::DeviceInfo> enumerate() override {
        found_ = opencl::find_devices(opencl::Wanted::fpga);
        for (opencl::FoundDevice &found : found_) {
            backend::DeviceInfo &info = found.info;
            info.kinds = {CTRL_KIND_FPGA, CTRL_KIND_GENERIC, CTRL_KIND_NATIVE_BINARY,
                          CTRL_KIND_NATIVE_SOURCE};
            info.compute_lanes = 4;
            info.any_thread_drives = true;
            // The emulator claims all of the host's memory, but gives a buffer less.
            if (found.family == opencl::Family::intel_fpga_emulator)
                info.memory = opencl::query<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(found.device);
            info.shares_host_memory = shares_host_memory(found);
            if (vendor_of(found) == Vendor::intel)
                info.endless_lanes = 4;
            else
                info.emulator = std::getenv("XCL_EMULATION_MODE") != nullptr;
        }
        std::stable_partition(found_.begin(), found_.end(), [](const opencl::FoundDevice &found) {
            return found.info.emulator == (default_flavour() == Flavour::emulation);
        });
        std::vector<backend::DeviceInfo> devices;
        devices.reserve(found_.size());
        for (const opencl::FoundDevice &found : found_)
            devices.push_back(found.info);
        return devices;
    }

    std::unique_ptr<backend::Device> open(int index) override {
        const opencl::FoundDevice &found = found_.at(index);
        return std::make_unique<Device>(
            host_, found.device,
            BoardIdentity{vendor_of(found), found.info.model, found.info.emulator},
            found.info.shares_host_memory);
    }

  private:
    const backend::Host &host_;
    std::vector<opencl::FoundDevice> found_;
};

} // namespace
} // namespace ctrl::fpga

CTRL_BACKEND(ctrl::fpga::Backend);
