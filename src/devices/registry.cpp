#include "devices/registry.hpp"

#include "cpu/cpu_backend.hpp"
#include "support/device_names.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <charconv>
#include <cstdlib>

namespace ctrl {

Registry::Registry(const Topology &topology, WorkerPool &workers) : workers_(workers) {
    Entry &entry = entries_["cpu"];
    entry.backend = make_cpu_backend(topology, workers);
    entry.slots.push_back({"cpu", entry.backend->enumerate().at(0), nullptr});
    cpu_ = &open_slot(entry, 0);
    host_ = std::make_unique<backend::Host>(backend::Host{cpu_->driver(), ctrl_reach});
}

Registry::Entry &Registry::load(const std::string &name) {
    if (const auto known = entries_.find(name); known != entries_.end())
        return known->second;
    Entry &entry = entries_[name];
    try {
        entry.backend = load_plugin(find_plugins().at(name), *host_);
        for (backend::DeviceInfo &info : entry.backend->enumerate())
            entry.slots.push_back(
                {fmt::format("{}:{}", name, entry.slots.size()), std::move(info), nullptr});
        if (entry.slots.empty())
            entry.problem = "it finds no device";
    } catch (const std::exception &error) {
        entry.problem = error.what();
    }
    return entry;
}

void Registry::load_all() {
    for (const auto &[name, file] : find_plugins())
        load(name);
}

void Registry::absent(std::string_view spec, std::string_view why) {
    load_all();
    std::vector<std::string_view> present;
    for (const auto &[name, entry] : entries_)
        for (const Slot &slot : entry.slots)
            present.emplace_back(slot.name);
    raise(CTRL_ERROR_NO_DEVICE, "there is no device '{}' ({}); those present are: {}", spec, why,
          fmt::join(present, ", "));
}

Target Registry::open(std::string_view spec) {
    const std::lock_guard lock(mutex_);
    const std::string name = wanted_device(spec);
    if (name.find('+') != std::string::npos)
        return open_group(name);
    return {name == "auto" ? open_fastest() : open_named(name)};
}

Target Registry::open_group(const std::string &spec) {
    std::vector<std::string> parts, names;
    std::vector<Group::Member> members;
    for (const std::string &part : boost::split(parts, spec, [](char c) { return c == '+'; })) {
        const std::size_t equals = std::min(part.find('='), part.size());
        const std::string name = normalised(part.substr(0, equals));
        if (name.empty() || name == "auto")
            raise(CTRL_ERROR_INVALID, "the group '{}' must name each member, as in cpu+cuda:0",
                  spec);
        Group::Member member{&open_named(name), 0};
        names.push_back(member.device->name);
        if (equals < part.size()) {
            const std::string weight = normalised(part.substr(equals + 1));
            const char *end = weight.data() + weight.size();
            if (std::from_chars(weight.data(), end, member.weight).ptr != end ||
                !(member.weight >= 1e-9F && member.weight <= 1e9F))
                raise(CTRL_ERROR_INVALID, "the weight of {} is '{}': give a number above 0", name,
                      weight);
            names.back() += "=" + weight;
        }
        if (std::ranges::find(members, member.device, &Group::Member::device) != members.end())
            raise(CTRL_ERROR_INVALID, "the group '{}' names {} twice", spec, member.device->name);
        if (!members.empty() && (member.weight > 0) != (members.front().weight > 0))
            raise(CTRL_ERROR_INVALID,
                  "the group '{}' must give a weight to every member or to none", spec);
        members.push_back(member);
    }
    const std::string name = fmt::format("{}", fmt::join(names, "+"));
    return {*members.front().device, &groups_.try_emplace(name, name, members).first->second};
}

Device &Registry::open_named(std::string_view spec) {
    const std::size_t colon = std::min(spec.find(':'), spec.size());
    const std::string backend(spec.substr(0, colon));
    const std::string_view number = colon < spec.size() ? spec.substr(colon + 1) : "0";
    int index = -1;
    if (std::from_chars(number.begin(), number.end(), index).ptr != number.end() || index < 0)
        absent(spec, "a name is a backend, a colon and a number");
    if (!entries_.contains(backend) && !find_plugins().contains(backend))
        absent(spec, fmt::format("no backend libctrl-{}.so is installed", backend));

    Entry &entry = load(backend);
    if (!entry.problem.empty())
        absent(spec, entry.problem);
    if (index >= std::ssize(entry.slots))
        absent(spec, fmt::format("{} has {}", backend, entry.slots.size()));
    return open_slot(entry, index);
}

Target Registry::open(const std::string &backend, int index, std::optional<int> platform) {
    const std::lock_guard lock(mutex_);
    const std::string spec = fmt::format("{}:{}", backend, index);
    if (!platform || !find_plugins().contains(backend))
        return {open_named(spec)};
    Entry &entry = load(backend);
    int seen = 0;
    for (int i = 0; i < std::ssize(entry.slots); i++)
        if (entry.slots[i].info.platform == *platform && seen++ == index)
            return {open_slot(entry, i)};
    absent(spec, entry.problem.empty() ? fmt::format("platform {} has {}", *platform, seen)
                                       : entry.problem);
}

// Backends are tried in the order of their names, which puts CUDA before OpenCL on the same card,
// and spares a program the start-up of drivers that it will not use.
Device &Registry::open_fastest() {
    for (const auto &[name, file] : find_plugins()) {
        Entry &entry = load(name);
        const auto speed = [](const Slot &slot) {
            return slot.info.emulator ? 0 : slot.info.peak_gflops;
        };
        const auto best = std::ranges::max_element(entry.slots, {}, speed);
        if (best != entry.slots.end() && speed(*best) > 0)
            return open_slot(entry, static_cast<int>(best - entry.slots.begin()));
    }
    return *cpu_;
}

Device &Registry::open_slot(Entry &entry, int index) {
    Slot &slot = entry.slots[index];
    if (slot.device)
        return *slot.device;
    const bool own_memory = !slot.info.shares_host_memory;
    if (own_memory && next_memory_ == max_memories)
        raise(CTRL_ERROR_NO_DEVICE, "at most {} devices can be open", max_memories - 1);
    slot.device = std::make_unique<Device>(slot.name, slot.info, entry.backend->open(index),
                                           own_memory ? next_memory_ : host_memory, workers_,
                                           /*threaded=*/cpu_ != nullptr);
    next_memory_ += own_memory;
    return *slot.device;
}

std::vector<CtrlDeviceInfo> Registry::list() {
    const std::lock_guard lock(mutex_);
    load_all();
    std::vector<CtrlDeviceInfo> devices;
    for (const auto &[name, entry] : entries_) {
        for (const Slot &slot : entry.slots)
            devices.push_back(describe(slot.name, slot.info));
        if (entry.slots.empty())
            devices.push_back({name.c_str(), "", entry.problem.c_str(), 0, 0, false, false});
    }
    return devices;
}

CtrlDeviceInfo Registry::describe(const std::string &name, const backend::DeviceInfo &info) {
    return {name.c_str(),  info.model.c_str(),     nullptr, info.memory, info.units,
            info.emulator, info.shares_host_memory};
}

} // namespace ctrl
