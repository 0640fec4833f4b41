// Where a thread stands in the space. Dimension CTRL_RANK - 1 runs along the hardware's x.
//   CTRL_FIXED_GROUP   the group's three sizes, if CTRL_KERNEL_CHAR gives them
//   CTRL_FLAT_BLOCK    the group is too deep for a block's z, so the block is one row

namespace ctrl_library {

template <int dimension, class Axes>
__forceinline__ CtrlOffset ctrl_along(const Axes &axes, unsigned past_rank) {
    constexpr int axis = CTRL_RANK - 1 - dimension;
    return axis == 0 ? axes.x : axis == 1 ? axes.y : axis == 2 ? axes.z : past_rank;
}

template <int dimension>
__forceinline__ CtrlOffset ctrl_group_size() {
#ifdef CTRL_FIXED_GROUP
    constexpr int sizes[] = {CTRL_FIXED_GROUP};
    return sizes[dimension];
#else
    return ctrl_along<dimension>(blockDim, 1);
#endif
}

template <int dimension>
__forceinline__ CtrlOffset ctrl_local_id() {
    if constexpr (CTRL_FLAT_BLOCK) {
        const unsigned step =
            (dimension < 1 ? ctrl_group_size<1>() : 1) * (dimension < 2 ? ctrl_group_size<2>() : 1);
        return threadIdx.x / step % unsigned(ctrl_group_size<dimension>());
    } else {
        return ctrl_along<dimension>(threadIdx, 0);
    }
}

// A thread's place along one dimension.
struct CtrlPlace {
    CtrlOffset id, end, count, local, group, size;

    __forceinline__ bool inside() const { return id < end; }
    __forceinline__ bool group_inside() const { return id - local + size <= end; }
};

// Each block runs `span` groups in turn, and this is the one numbered `turn`.
template <int dimension>
__forceinline__ CtrlPlace ctrl_place(const CtrlSpace &space, CtrlOffset span = 1,
                                     CtrlOffset turn = 0) {
    if constexpr (dimension >= CTRL_RANK)
        return {0, 1, 1, 0, 0, 1};
    const CtrlOffset size = ctrl_group_size<dimension>();
    const CtrlOffset local = ctrl_local_id<dimension>();
    const CtrlOffset in_grid = ctrl_along<dimension>(blockIdx, 0) * span + turn;
    return {CtrlOffset(space.first_thread[dimension]) + in_grid * size + local,
            CtrlOffset(space.end[dimension]),
            CtrlOffset(space.count[dimension]),
            local,
            CtrlOffset(space.first_thread[dimension]) / size + in_grid,
            size};
}

struct CtrlThread {
    CtrlPlace x, y, z;

    __forceinline__ bool inside() const { return x.inside() && y.inside() && z.inside(); }
    __forceinline__ bool group_inside() const {
        return x.group_inside() && y.group_inside() && z.group_inside();
    }
};

} // namespace ctrl_library

#define CTRL_INDEX(thread, member)                        \
    CtrlIndex {                                           \
        thread.x.member, thread.y.member, thread.z.member \
    }

// What the body is given before the user's parameters. A GENERIC body cannot see its group.
#if CTRL_SEES_GROUP
#define CTRL_BODY_INDICES                                                           \
    const CtrlIndex threadId, const CtrlIndex threadCount, const CtrlIndex localId, \
        const CtrlIndex groupId, const CtrlIndex groupSize
#define CTRL_INDICES_OF(thread)                                                   \
    CTRL_INDEX(thread, id), CTRL_INDEX(thread, count), CTRL_INDEX(thread, local), \
        CTRL_INDEX(thread, group), CTRL_INDEX(thread, size)
#else
#define CTRL_BODY_INDICES const CtrlIndex threadId, const CtrlIndex threadCount
#define CTRL_INDICES_OF(thread) CTRL_INDEX(thread, id), CTRL_INDEX(thread, count)
#endif
