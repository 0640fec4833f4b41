/* What a block of threads touches, which lets the runtime cut a launch into pieces. */
#ifndef CTRL_ACCESS_H
#define CTRL_ACCESS_H

#include <ctrl/detail/kernel_prototype.h>

#include <boost/preprocessor/seq/for_each_i.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

/* CTRL_KERNEL_ACCESS(name, tile, pattern, tile, pattern, ...); after the prototype. A tile that is
 * not named counts as CTRL_ALL. */
#define CTRL_KERNEL_ACCESS(name, ...)                                                      \
    CTRL_STATIC_ASSERT(BOOST_PP_VARIADIC_SIZE(__VA_ARGS__) % 2 == 0,                       \
                       "CTRL_KERNEL_ACCESS of " #name " needs a pattern after each tile"); \
    CTRL_DECLARE_ACCESS(name);                                                             \
    /* NOLINTNEXTLINE(misc-definitions-in-headers) */                                      \
    const CtrlAccess ctrl_access_##name[] = {BOOST_PP_SEQ_FOR_EACH_I(                      \
        CTRL_ACCESS_ITEM, name, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)) CTRL_ACCESS_END}

/* A thread touches the element that has its own indices. */
#define CTRL_BLOCK CTRL_HALO(0)
/* It also reads those up to so far away: one distance for all dimensions, or one for each. */
#define CTRL_HALO(...) BOOST_PP_OVERLOAD(CTRL_HALO_, __VA_ARGS__)(__VA_ARGS__)
/* It touches any element whose first index is threadId.x. */
#define CTRL_ROWS (CTRL_PATTERN_ROWS, 0, 0, 0)
/* It touches any element whose second index is threadId.y. */
#define CTRL_COLUMNS (CTRL_PATTERN_COLUMNS, 0, 0, 0)
/* It touches any element. */
#define CTRL_ALL (CTRL_PATTERN_ALL, 0, 0, 0)

/* The rest serves layers that deal out the blocks of a launch themselves. */

/* The part of a tile of this shape that the threads from `begin` up to `end` read, or write. */
CTRL_API HitShape ctrl_reach(const CtrlPrototype *prototype, int parameter, const CtrlView *view,
                             const Ctrl_Thread *threads, CtrlIndex begin, CtrlIndex end,
                             bool written);

/* Says that a tile argument is a part of a larger tile, which the kernel indexes. */
typedef struct CtrlPlacement {
    int64_t first[CTRL_MAX_RANK]; /* the larger tile's indices of the part's first element */
    int64_t card[CTRL_MAX_RANK];  /* the larger tile's extents; 1 past the rank */
} CtrlPlacement;

/* Launches only the threads from `begin` up to `end`. They see the whole space's threadId and
 * threadCount, and wait only for what they touch. A reduction is given this block's result.
 * `placements` is NULL, or has an entry for each parameter; only those of IN, OUT and IO tiles are
 * read, and each part must hold what the block touches. */
CTRL_API CtrlStatus ctrl_launch_block(CtrlSite site, PCtrl ctrl, const CtrlPrototype *prototype,
                                      const Ctrl_Thread *threads, CtrlIndex begin, CtrlIndex end,
                                      const void *arguments, const CtrlPlacement *placements);

#define CTRL_HALO_1(x) CTRL_HALO_3(x, x, x)
#define CTRL_HALO_2(x, y) CTRL_HALO_3(x, y, y)
#define CTRL_HALO_3(x, y, z) (CTRL_PATTERN_BLOCK, x, y, z)

/* clang-format off */
#define CTRL_ACCESS_ITEM(r, name, i, item) \
    BOOST_PP_IIF(BOOST_PP_IS_BEGIN_PARENS(item), CTRL_ACCESS_PATTERN, CTRL_ACCESS_TILE)(name, item)
#define CTRL_ACCESS_TILE(name, tile) \
    {offsetof(CtrlArguments_##name, tile.view) - offsetof(CtrlTile, view),
#define CTRL_ACCESS_PATTERN(name, pattern) CTRL_ACCESS_FIELDS pattern
#define CTRL_ACCESS_FIELDS(pattern, x, y, z) pattern, {x, y, z}},
#define CTRL_ACCESS_END {0, CTRL_PATTERN_END, {0, 0, 0}}
/* clang-format on */

#endif
