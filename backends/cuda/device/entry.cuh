// The kernels that the host launches around ctrl_body. They stand among the user's names, so each
// name here has a prefix. All take the same parameters: the space, then each value, or each tile's
// pointer and view, and in a cooperative kernel what its buffer holds.
//   CTRL_DISTINCT      no IN tile overlaps one that is written
//   CTRL_COOPERATIVE   the body has barriers, so the threads outside the space must run it too
//   CTRL_SPANS         a block may run several groups

#define CTRL_NONE(...)
#define CTRL_EACH_REDUCTION(macro) CTRL_DEVICE_PARAMETERS(CTRL_NONE, CTRL_NONE, macro)

// Only what no thread writes is restricted: threads may pass data to each other through the rest.
#define CTRL_RESTRICT_1 CTRL_RESTRICT_IN
#define CTRL_RESTRICT_2
#define CTRL_RESTRICT_3
#define CTRL_RESTRICT_4
#define CTRL_RESTRICT_5
#define CTRL_RESTRICT_6
#if CTRL_DISTINCT
#define CTRL_RESTRICT_IN __restrict__
#else
#define CTRL_RESTRICT_IN
#endif

#if CTRL_COOPERATIVE
#define CTRL_TAKE_HELD(i) , const CtrlHeld ctrl_held_##i
#else
#define CTRL_TAKE_HELD(i)
#endif

#define CTRL_TAKE_VALUE(i, T) , T ctrl_value_##i
#define CTRL_TAKE_TILE(i, Tile, role)                         \
    , CtrlElement_##Tile *CTRL_RESTRICT_##role ctrl_data_##i, \
        const CtrlHostView ctrl_view_##i CTRL_TAKE_HELD(i)
#define CTRL_TAKE_ALL                                                                  \
    const CtrlSpace ctrl_space CTRL_DEVICE_PARAMETERS(CTRL_TAKE_VALUE, CTRL_TAKE_TILE, \
                                                      CTRL_TAKE_TILE)

#define CTRL_PASS_VALUE(i, T) , ctrl_value_##i
#define CTRL_PASS_TILE(i, Tile, role) , ctrl_tile(ctrl_data_##i, ctrl_view_##i, role)
#define CTRL_PASS_BOUNDED_TILE(i, Tile, role)                                                    \
    , ctrl_bounded_tile(ctrl_data_##i, ctrl_view_##i, role, ctrl_held_##i, ctrl_thread.inside(), \
                        ctrl_space.sink)
#define CTRL_PASS_PARTIAL(i, Tile, role) , ctrl_tile(&ctrl_partial_##i, ctrl_view_##i, role)

#define CTRL_BEGIN_TOTAL(i, Tile, role)       \
    __shared__ CtrlBlockTotal ctrl_block_##i; \
    ctrl_open_block(ctrl_block_##i);          \
    CtrlTotal<CtrlElement_##Tile, role> ctrl_total_##i;
#define CTRL_BEGIN_PARTIAL(i, Tile, role) auto ctrl_partial_##i = ctrl_total_##i.identity();
#define CTRL_END_PARTIAL(i, Tile, role) ctrl_total_##i.add(ctrl_partial_##i);
#define CTRL_END_TOTAL(i, Tile, role) \
    ctrl_store_block(ctrl_total_##i, ctrl_block_##i, ctrl_space, ctrl_row++);
#define CTRL_FINISH(i, Tile, role)                                                         \
    __shared__ CtrlBlockTotal ctrl_block_##i;                                              \
    ctrl_store_result<CtrlElement_##Tile, role>(ctrl_data_##i, ctrl_block_##i, ctrl_space, \
                                                ctrl_row++);

#define CTRL_RUN_BODY(PASS_TILE)           \
    ctrl_body(CTRL_INDICES_OF(ctrl_thread) \
                  CTRL_DEVICE_PARAMETERS(CTRL_PASS_VALUE, PASS_TILE, CTRL_PASS_PARTIAL))

// A cooperative kernel gets this one only if its groups divide the space evenly.
extern "C" __global__ void __launch_bounds__(CTRL_GROUP_THREADS) CTRL_MAIN(CTRL_TAKE_ALL) {
    CTRL_EACH_REDUCTION(CTRL_BEGIN_TOTAL)
    const CtrlOffset ctrl_span = CTRL_SPANS ? CtrlOffset(ctrl_space.span) : 1;
#pragma unroll 1
    for (CtrlOffset ctrl_turn = 0; ctrl_turn < ctrl_span; ctrl_turn++) {
        const CtrlThread ctrl_thread{ctrl_place<0>(ctrl_space, ctrl_span, ctrl_turn),
                                     ctrl_place<1>(ctrl_space), ctrl_place<2>(ctrl_space)};
        if (!CTRL_COOPERATIVE && !ctrl_thread.inside())
            break;
        CTRL_EACH_REDUCTION(CTRL_BEGIN_PARTIAL)
        CTRL_RUN_BODY(CTRL_PASS_TILE);
        CTRL_EACH_REDUCTION(CTRL_END_PARTIAL)
    }
    int ctrl_row = 0;
    CTRL_EACH_REDUCTION(CTRL_END_TOTAL)
}

#if CTRL_COOPERATIVE
extern "C" __global__ void __launch_bounds__(CTRL_GROUP_THREADS) CTRL_RAGGED(CTRL_TAKE_ALL) {
    CTRL_EACH_REDUCTION(CTRL_BEGIN_TOTAL)
    const CtrlThread ctrl_thread{ctrl_place<0>(ctrl_space), ctrl_place<1>(ctrl_space),
                                 ctrl_place<2>(ctrl_space)};
    CTRL_EACH_REDUCTION(CTRL_BEGIN_PARTIAL)
    // A whole group takes one branch, so its barriers meet.
    if (ctrl_thread.group_inside())
        CTRL_RUN_BODY(CTRL_PASS_TILE);
    else
        CTRL_RUN_BODY(CTRL_PASS_BOUNDED_TILE);
    if (ctrl_thread.inside()) {
        CTRL_EACH_REDUCTION(CTRL_END_PARTIAL)
    }
    int ctrl_row = 0;
    CTRL_EACH_REDUCTION(CTRL_END_TOTAL)
}
#endif

#if CTRL_REDUCTIONS
extern "C" __global__ void __launch_bounds__(CTRL_FINISH_THREADS) CTRL_RESULTS(CTRL_TAKE_ALL) {
    int ctrl_row = 0;
    CTRL_EACH_REDUCTION(CTRL_FINISH)
}
#endif
