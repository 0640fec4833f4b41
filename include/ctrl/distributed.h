/* All of <ctrl/mpi.h> that needs no type of MPI's. Every rank makes the same calls on a distributed
 * controller, in the same order, and any error in one ends the job. */
#ifndef CTRL_DISTRIBUTED_H
#define CTRL_DISTRIBUTED_H

#include <ctrl/transfer.h>

/* A distributed controller on all ranks. It starts MPI if the program has not. A `spec` with no
 * index, such as "auto" or "cuda", shares out a node's devices among its ranks. */
#define Ctrl_OpenWorld(spec, policy) ctrl_open_world(CTRL_HERE, spec, policy)
CTRL_API PCtrl ctrl_open_world(CtrlSite site, const char *spec, CtrlPolicy policy);

/* This rank, and what it has issued on the controller's communicator so far. */
typedef struct CtrlRankInfo {
    int rank, ranks;
    uint64_t messages, bytes; /* that it sends */
    uint64_t plans;           /* launches and halo exchanges that had to be planned */
    uint64_t held;            /* bytes of the parts, halos and windows that it holds now */
} CtrlRankInfo;

#define Ctrl_RankInfo(ctrl) ctrl_rank_info(CTRL_HERE, ctrl)
#define Ctrl_Rank(ctrl) (Ctrl_RankInfo(ctrl).rank)
#define Ctrl_Ranks(ctrl) (Ctrl_RankInfo(ctrl).ranks)
CTRL_API CtrlRankInfo ctrl_rank_info(CtrlSite site, PCtrl ctrl);

/* The ranks as a row-major grid of one to three dimensions. An extent of 0 is chosen for you. */
typedef Ctrl_Thread CtrlTopology;
#define Ctrl_Topology(...) Ctrl_Threads(__VA_ARGS__)

/* Some indices of one dimension, up to `end`, and the index in the topology that holds them. */
typedef struct CtrlSlice {
    int64_t end;
    int place;
} CtrlSlice;

/* How a tile's first dimensions are dealt out along those of a topology. */
typedef struct CtrlLayout {
    CtrlTopology topology; /* `cut` sees it with every extent chosen */
    /* The slice that starts at `begin`, of a dimension with `extent` indices and `places` places.
     */
    CtrlSlice (*cut)(const struct CtrlLayout *layout, int dim, int64_t extent, int places,
                     int64_t begin);
    int64_t size;        /* for `cut` */
    const void *context; /* for `cut`, during Ctrl_Distribute */
} CtrlLayout;

/* One block for each rank, as equal as can be. */
CTRL_API CtrlLayout Ctrl_Blocks(CtrlTopology topology);
/* Blocks of `size` indices, dealt out in turn. */
CTRL_API CtrlLayout Ctrl_BlockCyclic(CtrlTopology topology, int64_t size);
/* One block for each rank, in proportion to weights[rank]. Every rank gives all the weights. */
CTRL_API CtrlLayout Ctrl_WeightedBlocks(CtrlTopology topology, const double *weights);

/* A distributed tile that reads as zeros. Ctrl_Alloc gives one in blocks of its first dimension,
 * unless it has one element. Any other tile is replicated: each rank has its own equal copy. */
#define Ctrl_Distribute(ctrl, T, shape, layout) \
    ctrl_typed_##T(ctrl_distribute(CTRL_HERE, ctrl, &ctrl_type_##T, shape, layout))

/* Requests between a distributed tile and an ordinary one of its shape, which only `root` needs:
 * the other ranks may give any tile of that type. With CTRL_ALL_RANKS each uses its own. */
#define CTRL_ALL_RANKS (-1)
#define Ctrl_Gather(ctrl, to, from, root) CTRL_BETWEEN(ctrl_gather, ctrl, to, from, root)
#define Ctrl_Scatter(ctrl, to, from, root) CTRL_BETWEEN(ctrl_scatter, ctrl, to, from, root)

/* Copies between two distributed tiles of one shape, whatever their layouts. */
#define Ctrl_Redistribute(ctrl, to, from) Ctrl_HostCopy(ctrl, to, from)

/* Gives every rank's copy of an ordinary tile the content of the root's. */
#define Ctrl_Broadcast(ctrl, tile, root) \
    ctrl_broadcast(CTRL_HERE, ctrl, CTRL_ANY_TILE(tile), sizeof *(tile).data, root)

/* Brings each part's halo up to date, corners included. A launch never needs it. */
#define Ctrl_ExchangeHalos(ctrl, tile, width) \
    ctrl_exchange_halos(CTRL_HERE, ctrl, CTRL_ANY_TILE(tile), width)

/* How many parts of the tile this rank holds. It lets the program use them, so from now on the
 * tile's halos are exchanged before every launch that reads them. */
#define Ctrl_Parts(ctrl, tile) ctrl_parts(CTRL_HERE, ctrl, CTRL_ANY_TILE(tile))

/* One part and `halo` elements around it, as far as the tile goes, as a view of an ordinary tile.
 * Unless `where` is NULL, it is given the view's range in `tile`. Any rank may call this alone.
 * The view is valid until a request needs a wider halo. */
#define Ctrl_Part(T, tile, index, halo, where) \
    ctrl_typed_##T(ctrl_part(CTRL_HERE, ctrl_untyped_##T(tile), index, halo, where))

/* The rest serves the macros above. */

CTRL_API CtrlTile ctrl_distribute(CtrlSite site, PCtrl ctrl, const CtrlType *type, HitShape shape,
                                  CtrlLayout layout);
CTRL_API void ctrl_gather(CtrlSite site, PCtrl ctrl, CtrlTile to, CtrlTile from, int root);
CTRL_API void ctrl_scatter(CtrlSite site, PCtrl ctrl, CtrlTile to, CtrlTile from, int root);
CTRL_API void ctrl_broadcast(CtrlSite site, PCtrl ctrl, CtrlTile tile, size_t element_size,
                             int root);
CTRL_API void ctrl_exchange_halos(CtrlSite site, PCtrl ctrl, CtrlTile tile, int64_t width);
CTRL_API int ctrl_parts(CtrlSite site, PCtrl ctrl, CtrlTile tile);
CTRL_API CtrlTile ctrl_part(CtrlSite site, CtrlTile tile, int index, int64_t halo, HitShape *where);

#define CTRL_ANY_TILE(tile) CTRL_ONE_TILE(CTRL_UNTYPED(~, ~, tile) ~)
#define CTRL_ONE_TILE(...) CTRL_FIRST_TILE(__VA_ARGS__)
#define CTRL_FIRST_TILE(tile, rest) tile
#define CTRL_BETWEEN(function, ctrl, to, from, root) \
    ((void)sizeof((to).data - (from).data),          \
     function(CTRL_HERE, ctrl, CTRL_ANY_TILE(to), CTRL_ANY_TILE(from), root))

#endif
