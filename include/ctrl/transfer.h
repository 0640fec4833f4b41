/* Requests on tiles that run no task: moving, copying, waiting, discarding and freeing. */
#ifndef CTRL_TRANSFER_H
#define CTRL_TRANSFER_H

#include <ctrl/tile.h>

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

/* Start a transfer early. Neither is ever needed, and neither replaces newer data with older. */
#define Ctrl_MoveTo(ctrl, ...) CTRL_ON_TILES(ctrl_move_to, ctrl, __VA_ARGS__)
#define Ctrl_MoveFrom(ctrl, ...) CTRL_ON_TILES(ctrl_move_from, ctrl, __VA_ARGS__)

/* Copies one tile into another in the host's memory, on all cores. They have the same shape, or are
 * both contiguous with as many elements, and do not overlap. */
#define Ctrl_HostCopy(ctrl, to, from) \
    ((void)sizeof((to).data - (from).data), CTRL_ON_TILES(ctrl_host_copy, ctrl, to, from))

/* Waits for these tiles alone. The host may then read and write tile.data, until the next request
 * on that region. */
#define Ctrl_WaitTile(ctrl, ...) CTRL_ON_TILES(ctrl_wait_tiles, ctrl, __VA_ARGS__)

/* The same for reading only, which keeps the device copies valid. */
#define Ctrl_ReadTile(ctrl, ...) CTRL_ON_TILES(ctrl_read_tiles, ctrl, __VA_ARGS__)

/* Whether Ctrl_ReadTile would return at once. If not, it starts the transfer that is missing. */
#define Ctrl_TestTile(ctrl, tile) CTRL_ON_TILES(ctrl_test_tiles, ctrl, tile)

/* The tiles read as zeros again. Nothing old is moved, and poison is cleared. */
#define Ctrl_Discard(ctrl, ...) CTRL_ON_TILES(ctrl_discard, ctrl, __VA_ARGS__)

/* Frees tiles once the work in flight on them has ended. Freeing a view does nothing. */
#define Ctrl_Free(ctrl, ...) CTRL_ON_TILES(ctrl_free, ctrl, __VA_ARGS__)
#define hit_tileFree(tile) CTRL_ON_TILES(ctrl_free, CTRL_NULL, tile)

/* The rest serves the macros above. */

CTRL_API CtrlStatus ctrl_move_to(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count);
CTRL_API CtrlStatus ctrl_move_from(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count);
CTRL_API CtrlStatus ctrl_host_copy(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count);
CTRL_API CtrlStatus ctrl_wait_tiles(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count);
CTRL_API CtrlStatus ctrl_read_tiles(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count);
CTRL_API bool ctrl_test_tiles(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count);
CTRL_API CtrlStatus ctrl_discard(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count);
CTRL_API CtrlStatus ctrl_free(CtrlSite site, PCtrl ctrl, const CtrlTile *tiles, int count);

#define CTRL_ON_TILES(function, ctrl, ...)                                                  \
    __extension__({                                                                         \
        const CtrlTile ctrl_tiles[] = {                                                     \
            BOOST_PP_SEQ_FOR_EACH(CTRL_UNTYPED, ~, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))}; \
        function(CTRL_HERE, ctrl, ctrl_tiles, BOOST_PP_VARIADIC_SIZE(__VA_ARGS__));         \
    })
#define CTRL_UNTYPED(r, unused, tile)                                     \
    __extension__({                                                       \
        const CTRL_AUTO ctrl_typed = (tile);                              \
        const CtrlTile ctrl_untyped = {ctrl_typed.data, ctrl_typed.view}; \
        ctrl_untyped;                                                     \
    }),

#endif
