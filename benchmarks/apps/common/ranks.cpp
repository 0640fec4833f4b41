#include "ranks.hpp"

#include <ctrl/distributed.h>
#include <ctrl/extension.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

namespace bench {
namespace {

// MPI's own plugins need its symbols to be global.
void *find_function(const char *name) {
    static void *const library = dlopen("libctrl-mpi.so.0", RTLD_NOW | RTLD_GLOBAL);
    if (!library)
        throw std::runtime_error(std::string("running on several ranks needs libctrl-mpi, which is "
                                             "built where MPI is found: ") +
                                 dlerror());
    return dlsym(library, name);
}
#define FUNCTION(name) reinterpret_cast<decltype(&name)>(find_function(#name))

PCtrl open(const char *spec, CtrlPolicy policy) {
    return (launched_on_ranks() ? FUNCTION(ctrl_open_world) : ctrl_open)(CTRL_HERE, spec, policy);
}

CtrlRankInfo info_of(PCtrl ctrl) {
    if (ctrl::extension::layer_of(ctrl))
        return FUNCTION(ctrl_rank_info)(CTRL_HERE, ctrl);
    return {0, 1, 0, 0, 0, 0};
}

// Calls move(array) with the leading rank's array as a tile of this shape.
template <class Move>
void with_array(PCtrl ctrl, const CtrlView &view, void *values, size_t element_size, Move &&move) {
    const CtrlType type{"element", CTRL_CLASS_OPAQUE, element_size, 1};
    HitShape shape{view.rank, {}};
    for (int d = 0; d < view.rank; d++)
        shape.range[d] = ctrl_range(0, leads(ctrl) ? view.card[d] - 1 : -1, 1);
    const CtrlTile array = ctrl_tile_wrap(CTRL_HERE, &type, values, shape);
    move(array);
    hit_tileFree(array);
}

} // namespace

bool launched_on_ranks() {
    return std::ranges::any_of(
        std::array{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"},
        [](const char *name) {
            const char *size = std::getenv(name);
            return size && std::strtol(size, nullptr, 10) > 1;
        });
}

RankControllers::RankControllers(const std::string &spec, CtrlPolicy policy)
    : Controllers{open(spec.c_str(), policy), open("cpu", policy)} {}

RankControllers::~RankControllers() {
    for (PCtrl one : {device, host})
        Ctrl_Destroy(one);
}

int ranks_of(PCtrl ctrl) {
    return info_of(ctrl).ranks;
}

bool leads(PCtrl ctrl) {
    return info_of(ctrl).rank == 0;
}

OwnRows<void> own_rows_of(PCtrl ctrl, const CtrlTile &tile) {
    CtrlTile part = tile;
    HitShape where = hitNewShapeSize(tile.view.card[0]);
    if (ctrl::extension::as_stand_in(tile)) {
        if (FUNCTION(ctrl_parts)(CTRL_HERE, ctrl, tile) == 0)
            return {0, 0, nullptr};
        part = FUNCTION(ctrl_part)(CTRL_HERE, tile, 0, 0, &where);
    }
    return {where.range[0].first, where.range[0].last + 1, hit_tileData(part)};
}

void load_bytes(PCtrl ctrl, const CtrlTile &tile, const void *values, size_t element_size) {
    if (ctrl::extension::as_stand_in(tile))
        with_array(ctrl, tile.view, const_cast<void *>(values), element_size,
                   [&](const CtrlTile &array) {
                       FUNCTION(ctrl_scatter)(CTRL_HERE, ctrl, tile, array, 0);
                   });
    else if (leads(ctrl))
        std::memcpy(hit_tileData(tile), values, (tile.view.last + 1) * element_size);
}

void store_bytes(PCtrl ctrl, const CtrlTile &tile, void *values, size_t element_size) {
    if (ctrl::extension::as_stand_in(tile))
        with_array(ctrl, tile.view, values, element_size, [&](const CtrlTile &array) {
            FUNCTION(ctrl_gather)(CTRL_HERE, ctrl, array, tile, 0);
        });
    else if (leads(ctrl))
        std::memcpy(values, hit_tileData(tile), (tile.view.last + 1) * element_size);
}

} // namespace bench
