// Tiles as a body sees them, and what hit() and ctrl_reduce() have expanded to.
//   CTRL_NARROW   every offset and thread index fits an int
//   CTRL_DENSE    every tile's innermost stride is 1

#define CTRL_DEVICE_NULL nullptr
#define CTRL_DEVICE_ASSERT static_assert
#define CTRL_DEVICE_FUNCTION static __forceinline__
#define CTRL_DEVICE_TILE(name, T) \
    typedef T CtrlElement_##name; \
    typedef CtrlDeviceTile<T> name, K##name

#define CTRL_LOCAL __shared__
#define ctrl_barrier() __syncthreads()

namespace ctrl_library {

struct CtrlIndex {
    int64_t x, y, z;
};

using CtrlOffset = Either<CTRL_NARROW, int32_t, int64_t>;
using CtrlDistance = Either<CTRL_NARROW, uint32_t, uint64_t>;

// Allows the offsets from `first` to `first + further`.
struct CtrlBound {
    CtrlDistance first, further;
};

// A CtrlView, as the host lays it out.
struct CtrlHostView {
    int64_t card[4], stride[4], last;
    const void *guard;
    uint32_t key;
    int16_t rank;
};
static_assert(sizeof(CtrlHostView) == CTRL_HOST_VIEW_SIZE);

struct CtrlDeviceView {
    int64_t card[4], stride[4];
    CtrlBound last, last_data; // the offsets allowed through ctrl_source and through data
    uint32_t key;
    int16_t rank;
};

template <class T>
struct CtrlDeviceTile {
    T *data;
    const T *ctrl_source;
    T *ctrl_partial;
    CtrlDeviceView view;
};

__forceinline__ CtrlOffset ctrl_scale(int64_t index, int64_t stride) {
    return CtrlOffset(index) * CtrlOffset(stride);
}

// An offset that is too low is clamped as a high one. With no bound the comparison folds away.
__forceinline__ CtrlOffset ctrl_offset(CtrlBound bound, CtrlOffset offset) {
    const bool outside = CtrlDistance(offset) - bound.first > bound.further;
    return outside ? CtrlOffset(bound.first + bound.further) : offset;
}

// Passing each number through CtrlOffset tells the compiler its range.
template <class T>
__forceinline__ CtrlDeviceTile<T> ctrl_tile(T *data, const CtrlHostView &view, int role) {
    constexpr CtrlBound unbounded{0, ~CtrlDistance(0)};
    const auto narrow = [](int64_t number) -> int64_t { return CtrlOffset(number); };
    return {
        data,
        data,
        data,
        {{narrow(view.card[0]), narrow(view.card[1]), narrow(view.card[2]), narrow(view.card[3])},
         {view.stride[0], view.stride[1], view.stride[2], CTRL_DENSE ? 1 : view.stride[3]},
         unbounded,
         unbounded,
         uint32_t(role),
         view.rank}};
}

// A tile in a group that reaches past the space. A thread outside writes to the sink, which holds
// one element, or a whole tile if the kernel takes addresses.
template <class T>
__forceinline__ CtrlDeviceTile<T> ctrl_bounded_tile(T *data, const CtrlHostView &view, int role,
                                                    const CtrlHeld &held, bool inside,
                                                    uint64_t sink) {
    CtrlDeviceTile<T> tile = ctrl_tile(data, view, role);
    tile.view.last =
        tile.view.last_data = {CtrlDistance(held.first), CtrlDistance(held.last - held.first)};
    if (role != CTRL_ROLE_IN && !inside) {
        tile.data = static_cast<T *>(__cvta_global_to_generic(sink));
        if (!CTRL_TAKES_ADDRESSES)
            tile.view.last_data = {0, 0};
    }
    return tile;
}

} // namespace ctrl_library
