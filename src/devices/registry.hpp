// The backends and their devices, by the names that Ctrl_Open takes.
#pragma once

#include "devices/device.hpp"
#include "devices/plugin.hpp"
#include "groups/group.hpp"
#include "host/worker_pool.hpp"

namespace ctrl {

// What a controller drives.
struct Target {
    Device &device; // of a group, the first member
    Group *group = nullptr;
};

// Any thread may use it. A backend is loaded when it is first needed, and a device opened likewise.
class Registry {
  public:
    Registry(const Topology &topology, WorkerPool &workers);

    [[nodiscard]] Device &cpu() const { return *cpu_; }

    // "cpu", "cuda:0", "cpu+cuda:0" or "auto".
    Target open(std::string_view spec);

    // The index counts the devices of one platform, if that is given.
    Target open(const std::string &backend, int index, std::optional<int> platform);

    std::vector<CtrlDeviceInfo> list();

    static CtrlDeviceInfo describe(const std::string &name, const backend::DeviceInfo &info);

  private:
    struct Slot {
        std::string name;
        backend::DeviceInfo info;
        std::unique_ptr<Device> device; // null until it is opened
    };
    struct Entry {
        std::unique_ptr<backend::Backend> backend;
        std::vector<Slot> slots;
        std::string problem; // why there are none
    };

    // These need the lock.
    Entry &load(const std::string &name);
    void load_all();
    Device &open_named(std::string_view spec);
    Device &open_fastest();
    Target open_group(const std::string &spec);
    Device &open_slot(Entry &entry, int index);
    [[noreturn]] void absent(std::string_view spec, std::string_view why);

    WorkerPool &workers_;
    Device *cpu_ = nullptr;
    std::unique_ptr<backend::Host> host_;

    std::mutex mutex_;
    std::map<std::string, Entry> entries_;
    std::map<std::string, Group> groups_;
    MemoryId next_memory_ = host_memory + 1;
};

} // namespace ctrl
