#include "host/topology.hpp"

#include "errors/error.hpp"
#include "host/cgroup.hpp"

#include <hwloc.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace ctrl {
namespace {

void check(int result) {
    if (result != 0)
        raise(CTRL_ERROR_NO_DEVICE, "hwloc cannot read this machine's cores: {}",
              std::strerror(errno));
}

hwloc_topology_t new_topology() {
    hwloc_topology_t topology = nullptr;
    check(hwloc_topology_init(&topology));
    return topology;
}

} // namespace

Topology::Topology()
    : topology_(new_topology(), hwloc_topology_destroy),
      allowed_(hwloc_bitmap_alloc(), hwloc_bitmap_free) {
    hwloc_topology_t topology = topology_.get();
    // The x86 component visits every core in turn, to learn nothing that is needed here.
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    hwloc_topology_set_cache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    check(hwloc_topology_load(topology));
    check(hwloc_get_cpubind(topology, allowed_.get(), HWLOC_CPUBIND_PROCESS));

    for (hwloc_obj_t unit = nullptr; (unit = hwloc_get_next_obj_inside_cpuset_by_type(
                                          topology, allowed_.get(), HWLOC_OBJ_PU, unit));)
        places_.push_back({unit->cpuset, static_cast<int>(unit->os_index), unit->sibling_rank});
    if (places_.empty())
        raise(CTRL_ERROR_NO_DEVICE, "hwloc finds no core in this process's affinity mask");
    std::ranges::stable_sort(places_, {}, &Place::rank_in_core);
}

int Topology::current_place() const {
    const auto place = std::ranges::find(places_, sched_getcpu(), &Place::os_index);
    return place == places_.end() ? 0 : static_cast<int>(place - places_.begin());
}

// A refused binding costs only speed.
void Topology::bind(int place) const {
    hwloc_set_cpubind(topology_.get(), places_[place].set, HWLOC_CPUBIND_THREAD);
}

void Topology::unbind() const {
    hwloc_set_cpubind(topology_.get(), allowed_.get(), HWLOC_CPUBIND_THREAD);
}

std::string Topology::model() const {
    hwloc_obj_t package = hwloc_get_obj_by_type(topology_.get(), HWLOC_OBJ_PACKAGE, 0);
    const char *name = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : nullptr;
    return name ? name : "CPU";
}

std::size_t Topology::memory() const {
    static const std::size_t bytes = std::min<std::size_t>(
        sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), cgroup_memory_limit());
    return bytes;
}

} // namespace ctrl
