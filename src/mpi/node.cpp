#include "mpi/node.hpp"

#include "mpi/own_communicator.hpp"
#include "support/device_names.hpp"

#include <hwloc.h>
#include <hwloc/glibc-sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <fstream>
#include <memory>
#include <vector>

namespace ctrl::mpi {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

// Unless it is told otherwise, Open MPI binds each of two ranks to one core, as suits programs
// without threads.
bool bound_by_default() {
    return std::getenv("OMPI_MCA_orte_bound_at_launch") &&
           std::ranges::none_of(
               std::array{"OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_list",
                          "OMPI_MCA_hwloc_base_cpu_set", "OMPI_MCA_rmaps_base_mapping_policy",
                          "OMPI_MCA_rmaps_base_cpus_per_rank", "OMPI_MCA_orte_rankfile"},
               std::getenv);
}

// The nearest ancestor that is not part of this rank, as a script round the program would be.
pid_t launcher() {
    for (pid_t process = getppid();;) {
        const std::string folder = "/proc/" + std::to_string(process);
        std::ifstream environment(folder + "/environ"), status(folder + "/status");
        bool of_rank = false;
        for (std::string entry; std::getline(environment, entry, '\0');)
            of_rank |= entry.starts_with("OMPI_COMM_WORLD_RANK=");
        std::string word;
        while (of_rank && status >> word && word != "PPid:") {
        }
        if (pid_t parent = 0; of_rank && status >> parent)
            process = parent;
        else
            return process;
    }
}

// hwloc keeps a share within a cache or a package where it can. A refused binding costs only speed.
void bind_to_share(const cpu_set_t &mask, int index, int count) {
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0)
        return;
    const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(topology,
                                                                            hwloc_topology_destroy);
    const Bitmap cores(hwloc_bitmap_alloc(), hwloc_bitmap_free);
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (hwloc_topology_load(topology) != 0)
        return;
    hwloc_cpuset_from_glibc_sched_affinity(topology, cores.get(), &mask, sizeof mask);
    if (hwloc_topology_restrict(topology, cores.get(), 0) != 0)
        return;
    hwloc_obj_t root = hwloc_get_root_obj(topology);
    std::vector<hwloc_cpuset_t> shares(count);
    hwloc_distrib(topology, &root, 1, shares.data(), count, INT_MAX, 0);
    hwloc_set_cpubind(topology, shares[index], HWLOC_CPUBIND_PROCESS);
    std::ranges::for_each(shares, hwloc_bitmap_free);
}

} // namespace

// Ranks that may use the same cores divide them.
NodePlace share_node(MPI_Comm communicator, bool narrow) {
    MPI_Comm node = own_communicator([&](MPI_Comm *own) {
        return MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, own);
    });
    NodePlace place{};
    int ranks = 0, all_ranks = 0;
    MPI_Comm_rank(node, &place.index);
    MPI_Comm_size(node, &place.count);
    MPI_Comm_size(communicator, &ranks);
    MPI_Comm_size(MPI_COMM_WORLD, &all_ranks);

    // Ranks outside the communicator may be using the other cores.
    cpu_set_t mask{};
    sched_getaffinity(bound_by_default() && ranks == all_ranks ? launcher() : 0, sizeof mask,
                      &mask);
    std::vector<cpu_set_t> masks(place.count);
    MPI_Allgather(&mask, sizeof mask, MPI_BYTE, masks.data(), sizeof mask, MPI_BYTE, node);
    MPI_Comm_free(&node);

    const auto same = [&](const cpu_set_t &other) { return CPU_EQUAL(&mask, &other); };
    if (narrow)
        bind_to_share(mask, std::count_if(masks.begin(), masks.begin() + place.index, same),
                      std::ranges::count_if(masks, same));
    return place;
}

// Ranks and devices both go in the machine's order, so neighbouring ranks share a device near them.
std::string device_for(const std::string &spec, NodePlace place) {
    std::string wanted = wanted_device(spec);
    if (place.count == 1 || wanted == "cpu" || wanted.find_first_of(":+") != std::string::npos)
        return wanted;

    std::vector<CtrlDeviceInfo> devices = listed_devices();
    const std::string prefix = (wanted == "auto" ? "cuda" : wanted) + ":";
    std::erase_if(devices, [&](const CtrlDeviceInfo &device) {
        return !std::string_view(device.name).starts_with(prefix);
    });
    if (devices.empty())
        return wanted;
    // One backend may offer a card and the host's own cores.
    const std::string model = devices.front().model;
    std::erase_if(devices, [&](const CtrlDeviceInfo &device) { return device.model != model; });
    return devices[place.index * devices.size() / place.count].name;
}

} // namespace ctrl::mpi
