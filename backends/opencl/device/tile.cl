// Tiles as a body sees them, and what hit() and ctrl_reduce() have expanded to.
//   CTRL_NARROW   every offset and thread index fits an int
#ifndef CTRL_TILE_CL
#define CTRL_TILE_CL

#define CTRL_DEVICE_NULL 0
#define CTRL_DEVICE_ASSERT _Static_assert
#define CTRL_DEVICE_FUNCTION static inline __attribute__((always_inline))

// A tile is made as {data, data, 0, view}, and a reduction's as {0, 0, &partial, view}.
#define CTRL_DEVICE_TILE(name, T)                       \
    typedef T CtrlElement_##name;                       \
    typedef struct {                                    \
        __global CtrlElement_##name *data;              \
        __global const CtrlElement_##name *ctrl_source; \
        CtrlElement_##name *ctrl_partial;               \
        CtrlDeviceView view;                            \
    } name, K##name

#define CTRL_LOCAL __local
#define ctrl_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

typedef struct {
    long x, y, z;
} CtrlIndex;

#if CTRL_NARROW
typedef int CtrlOffset;
typedef uint CtrlDistance;
#else
typedef long CtrlOffset;
typedef ulong CtrlDistance;
#endif

// Allows the offsets from `first` to `first + further`.
typedef struct {
    CtrlDistance first, further;
} CtrlBound;
#define CTRL_BOUND(first, last) {(CtrlDistance)(first), (CtrlDistance)(last) - (CtrlDistance)(first)}
#define CTRL_UNBOUNDED {0, ~(CtrlDistance)0}
// With `only_zero`, it allows the offset 0 alone.
#define CTRL_BOUND_OR_ZERO(only_zero, first, last) \
    CTRL_BOUND((only_zero) ? 0 : (first), (only_zero) ? 0 : (last))

typedef struct {
    long card[4], stride[4];   // stride[3] is the innermost dimension's
    CtrlBound last, last_data; // the offsets allowed through ctrl_source and through data
    uint key;                  // the parameter's role
    short rank;
} CtrlDeviceView;

CTRL_DEVICE_FUNCTION CtrlOffset ctrl_scale(long index, long stride) {
    return (CtrlOffset)index * (CtrlOffset)stride;
}

// An offset that is too low is clamped as a high one. With no bound the comparison folds away.
CTRL_DEVICE_FUNCTION CtrlOffset ctrl_offset(CtrlBound bound, CtrlOffset offset) {
    const bool outside = (CtrlDistance)offset - bound.first > bound.further;
    return outside ? (CtrlOffset)(bound.first + bound.further) : offset;
}

#endif
