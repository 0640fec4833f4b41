/* Tiles: arrays of one to four dimensions whose data the runtime moves, and views of them. */
#ifndef CTRL_TILE_H
#define CTRL_TILE_H

#include <ctrl/controller.h>
#include <ctrl/detail/declarations.h>
#include <ctrl/detail/offset.h>

/* All of a tile's handle but its typed pointer. */
typedef struct CtrlView {
    int64_t card[CTRL_MAX_RANK]; /* 1 past the rank */
    /* In elements. stride[3] is always the innermost dimension's, whatever the rank. */
    int64_t stride[CTRL_MAX_RANK];
    int64_t last; /* the offset of the last element; 0 if there is none */
    /* In plain host code, *guard - key is 0 while the host may write the whole tile, and 1 while
     * it may read it. In a task, guard is NULL and key is the parameter's role. */
    const uint32_t *guard;
    uint32_t key;
    int16_t rank;
    bool selected; /* made by Ctrl_Select */
} CtrlView;

/* A tile of any element type. Every HitTile_T has this layout. */
typedef struct CtrlTile {
    void *data;
    CtrlView view;
} CtrlTile;

/* Declares HitTile_T and KHitTile_T. T is one word: give `unsigned char` a typedef.
 *
 * On the host the three pointers are one. A device's compiler gets a struct in which they differ:
 * hit() goes through `data`, hitGet() through `ctrl_source`, ctrl_reduce() through `ctrl_partial`.
 */
#define Ctrl_NewType(T)                                                          \
    typedef T CtrlElement_HitTile_##T;                                           \
    typedef struct HitTile_##T {                                                 \
        __extension__ union {                                                    \
            CtrlElement_HitTile_##T *data;                                       \
            CtrlElement_HitTile_##T const *ctrl_source;                          \
            CtrlElement_HitTile_##T *ctrl_partial;                               \
        };                                                                       \
        CtrlView view;                                                           \
    } HitTile_##T, KHitTile_##T;                                                 \
    CTRL_INLINE HitTile_##T ctrl_typed_##T(CtrlTile tile) {                      \
        HitTile_##T typed = {{(CtrlElement_HitTile_##T *)tile.data}, tile.view}; \
        return typed;                                                            \
    }                                                                            \
    CTRL_INLINE CtrlTile ctrl_untyped_##T(HitTile_##T typed) {                   \
        CtrlTile tile = {typed.data, typed.view};                                \
        return tile;                                                             \
    }                                                                            \
    CTRL_INLINE void *ctrl_address_##T(CtrlElement_HitTile_##T *data) {          \
        return data;                                                             \
    }                                                                            \
    static const CtrlType ctrl_type_##T = CTRL_DESCRIBE_TYPE(#T, T);             \
    CTRL_RECORD(&ctrl_type_##T, CTRL_NULL, false)

/* A dense tile that reads as zeros. After an error its data is NULL. */
#define Ctrl_Alloc(ctrl, T, shape) \
    ctrl_typed_##T(ctrl_tile_alloc(CTRL_HERE, ctrl, &ctrl_type_##T, shape))
#define hitNewTile(T, shape) ctrl_typed_##T(ctrl_tile_new(CTRL_HERE, &ctrl_type_##T, shape))

/* A tile over the user's memory. */
#define Ctrl_Wrap(T, pointer, shape) \
    ctrl_typed_##T(ctrl_tile_wrap(CTRL_HERE, &ctrl_type_##T, ctrl_address_##T(pointer), shape))

/* A view, indexed from 0, that shares its parent's data. It needs no freeing. */
#define Ctrl_Select(T, tile, shape) \
    ctrl_typed_##T(ctrl_tile_select(CTRL_HERE, &ctrl_type_##T, ctrl_untyped_##T(tile), shape))

/* An element, as an lvalue. One index into a dense tile of any rank counts its elements in order.
 * These macros evaluate `t` more than once, and each index once. */
#define hit(t, ...) ((t).data[(CTRL_GUARD(t, 0), CTRL_OFFSET(t, __VA_ARGS__))])

/* An element's value. In plain host code it keeps the device copies valid. */
#define hitGet(t, ...) ((t).ctrl_source[(CTRL_GUARD(t, 1), CTRL_OFFSET(t, __VA_ARGS__))])

#define hit_tileDimCard(t, dim) ((t).view.card[dim])
#define hit_tileStride(t, dim) ((t).view.stride[dim])
#define hit_tileData(t) (CTRL_GUARD(t, 0), (t).data)

/* The rest serves the macros above. */

CTRL_API CtrlTile ctrl_tile_new(CtrlSite site, const CtrlType *type, HitShape shape);
CTRL_API CtrlTile ctrl_tile_alloc(CtrlSite site, PCtrl ctrl, const CtrlType *type, HitShape shape);
CTRL_API CtrlTile ctrl_tile_wrap(CtrlSite site, const CtrlType *type, void *data, HitShape shape);
CTRL_API CtrlTile ctrl_tile_select(CtrlSite site, const CtrlType *type, CtrlTile parent,
                                   HitShape shape);

/* Waits, fetches, and gives the host the tile. Every error here is fatal. */
CTRL_API void ctrl_tile_take(CtrlSite site, CtrlTile tile, bool read_only);

/* What hit() expands to is also compiled for devices, where these functions are macros. */
CTRL_INLINE bool ctrl_closed(const uint32_t *guard, uint32_t key, uint32_t read_only) {
    return guard && __builtin_expect(__atomic_load_n(guard, __ATOMIC_ACQUIRE) - key > read_only, 0);
}

/* The view is copied field by field: if it escaped whole, clang would not fold the guard. */
CTRL_INLINE bool ctrl_take(const void *data, CtrlView v, bool read_only, const char *file,
                           int line) {
    const CtrlTile tile = {(void *)(uintptr_t)data,
                           {{v.card[0], v.card[1], v.card[2], v.card[3]},
                            {v.stride[0], v.stride[1], v.stride[2], v.stride[3]},
                            v.last,
                            v.guard,
                            v.key,
                            v.rank,
                            v.selected}};
    ctrl_tile_take(ctrl_site(file, line), tile, read_only);
    return true;
}

CTRL_INLINE int64_t ctrl_offset(CTRL_UNUSED int64_t last, int64_t offset) {
    return offset;
}

CTRL_INLINE int64_t ctrl_scale(int64_t index, int64_t stride) {
    return index * stride;
}

#define CTRL_GUARD(t, read_only)                                   \
    (void)(ctrl_closed((t).view.guard, (t).view.key, read_only) && \
           ctrl_take((t).data, (t).view, read_only, __FILE__, __LINE__))

#define CTRL_OFFSET(t, ...)            \
    CTRL_WHEN_CHECKING(t, __VA_ARGS__) \
    ctrl_offset((t).view.last, BOOST_PP_OVERLOAD(CTRL_OFFSET_, __VA_ARGS__)(t, __VA_ARGS__))

/* Whether CTRL_CHECK is set, and the offset of an element that the checker has allowed. */
CTRL_API bool ctrl_checking(void);
CTRL_API int64_t ctrl_check_hit(const char *file, int line, const void *data, CtrlView view,
                                int count, int64_t i, int64_t j, int64_t k, int64_t l);

#ifdef CTRL_CHECKED
#define CTRL_WHEN_CHECKING(t, ...)                                               \
    ctrl_checking() ? ctrl_check_hit(__FILE__, __LINE__, (t).data, (t).view,     \
                                     BOOST_PP_VARIADIC_SIZE(__VA_ARGS__),        \
                                     CTRL_FOUR_INDICES(__VA_ARGS__, 0, 0, 0, ~)) \
                    :
#define CTRL_FOUR_INDICES(i, j, k, l, ...) i, j, k, l
#else
#define CTRL_WHEN_CHECKING(t, ...)
#endif

#endif
