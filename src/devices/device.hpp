// An open device, as the core sees it. All of its controllers share it.
#pragma once

#include "devices/device_thread.hpp"
#include "devices/joint_launch.hpp"

namespace ctrl {

// It lives until the process ends. Any thread may use it, unless a member says otherwise.
class Device {
  public:
    // Without `threaded`, the workers run its kernels through its lane.
    Device(std::string device_name, backend::DeviceInfo description,
           std::unique_ptr<backend::Device> opened, MemoryId own_memory, WorkerPool &workers,
           bool threaded);

    [[nodiscard]] backend::Device &driver() const { return *driver_; }

    // Null for the CPU.
    [[nodiscard]] DeviceThread *thread() const { return thread_.get(); }

    // The CPU's, which any thread may call.
    [[nodiscard]] backend::Lane &direct_lane() const { return *direct_lane_; }

    // The most specific implementation that the device runs, compiled on first use.
    const Routine &routine_for(const CtrlPrototype &prototype);

    // The next less specific one, or null.
    const Routine *routine_after(const Routine &routine, const CtrlPrototype &prototype);

    const JointKernel &joint_kernel(std::span<const backend::Member> members);

    // A sixteenth of the memory is left to libraries and the driver while anything can be evicted.
    enum class Reserve : std::uint8_t { keep, use };
    std::unique_ptr<backend::Buffer> allocate(std::size_t bytes, Reserve reserve = Reserve::keep);
    // What it takes to hold so many bytes, which is the size that a buffer is given back with.
    [[nodiscard]] std::size_t allocation_size(std::size_t bytes) const;
    void recycle(std::unique_ptr<backend::Buffer> buffer, std::size_t size);

    // The most that tiles may take of its memory, and that in words.
    [[nodiscard]] std::size_t capacity() const {
        return limit_ ? *limit_ : info.memory > 0 ? info.memory : SIZE_MAX;
    }
    [[nodiscard]] std::string describe_memory() const;

    // Whether it can copy from `peer` without the host.
    bool reaches(const Device &peer) const;

    [[nodiscard]] bool lost() const { return lost_.load(std::memory_order_acquire); }
    void check_alive() const {
        if (lost())
            raise(CTRL_ERROR_DEVICE_LOST, "{}", loss_);
    }
    // The exception being handled has ended the device. Only the thread that drives it calls this.
    void lose();

    const std::string name;
    const backend::DeviceInfo info;
    const MemoryId memory;

    // What the second images of tiles take of its memory.
    std::atomic<std::size_t> twin_bytes{0};
    [[nodiscard]] bool has_room_for_twin(std::size_t bytes) const {
        return twin_bytes + bytes <= std::min(info.memory, capacity()) / 16 &&
               used_ + bytes <= capacity() / 4 * 3;
    }

    // The buffer of an image that has been evicted.
    struct Leftover {
        std::unique_ptr<backend::Buffer> buffer;
        std::size_t bytes;
        Ticket free_after;
    };
    // An image that could be evicted, unless it has been used since.
    struct Victim {
        class TileSlot *slot;
        std::uint64_t last_used;
    };

    // The issue lock guards these.
    CtrlTraffic traffic{};
    bool has_had_controller = false;
    std::deque<Leftover> leftovers;
    std::vector<Victim> victims;

  private:
    CtrlImplementation &select(const CtrlPrototype &prototype) const;
    const Routine &prepared(const CtrlPrototype &prototype, CtrlImplementation &implementation);

    const std::optional<std::size_t> limit_; // CTRL_MEMORY_LIMIT, if it is below the memory
    std::atomic<std::size_t> used_{0};       // by buffers that are not in the cache
    std::unique_ptr<backend::Device> driver_;
    BufferCache<backend::Buffer> cache_;
    std::mutex preparing_;
    std::map<std::vector<const CtrlPrototype *>, JointKernel> joint_kernels_; // under `preparing_`
    std::atomic<bool> lost_{false};
    std::string loss_; // written once, before `lost_`
    std::unique_ptr<DeviceThread> thread_;
    std::unique_ptr<backend::Lane> direct_lane_;
};

// The routine of a host task.
const Routine &host_routine(const CtrlPrototype &prototype);

} // namespace ctrl
