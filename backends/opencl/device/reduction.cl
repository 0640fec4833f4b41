// Combines the threads' contributions in a tree that depends on the space and the group alone:
// each block in two steps, then all the blocks in a second kernel. Totals are kept as a long, a
// ulong or a CtrlReal, each in a slot of 64 bits.

#define CTRL_FAN 16

CTRL_DEVICE_FUNCTION uint ctrl_thread_in_block(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
           get_local_id(0);
}

CTRL_DEVICE_FUNCTION uint ctrl_block_threads(void) {
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

CTRL_DEVICE_FUNCTION long ctrl_block_in_grid(void) {
    return ((long)get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) +
           get_group_id(0);
}

// Every thread of a block calls ctrl_block_total, and thread 0 gets the block's.
#define CTRL_TOTALS_OF(Wide)                                                                       \
    CTRL_DEVICE_FUNCTION Wide ctrl_combine_##Wide(int role, Wide a, Wide b) {                      \
        return role == CTRL_ROLE_REDUCE_SUM                    ? a + b                             \
               : (role == CTRL_ROLE_REDUCE_MIN ? b < a : b > a) ? b                                \
                                                                : a;                               \
    }                                                                                              \
    CTRL_DEVICE_FUNCTION Wide ctrl_block_total_##Wide(int role, Wide total, __local ulong *room) { \
        __local Wide *const slots = (__local Wide *)room;                                          \
        const uint thread = ctrl_thread_in_block(), threads = ctrl_block_threads();                \
        slots[thread] = total;                                                                     \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        if (thread < CTRL_FAN) {                                                                   \
            for (uint i = thread + CTRL_FAN; i < threads; i += CTRL_FAN)                           \
                total = ctrl_combine_##Wide(role, total, slots[i]);                                \
            slots[thread] = total;                                                                 \
        }                                                                                          \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        if (thread == 0)                                                                           \
            for (uint i = 1; i < CTRL_FAN && i < threads; i++)                                     \
                total = ctrl_combine_##Wide(role, total, slots[i]);                                \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        return total;                                                                              \
    }
CTRL_TOTALS_OF(long)
CTRL_TOTALS_OF(ulong)
CTRL_TOTALS_OF(CtrlReal)

#define CTRL_SLOT(Wide, row, block) \
    (*(__global Wide *)(ctrl_scratch + 8 * (row * CTRL_WORD(CTRL_WORD_BLOCKS) + (block))))

#define CTRL_STORE_BLOCK(Wide, role, total, row)                                                   \
    total = ctrl_block_total_##Wide(role, total, ctrl_room);                                       \
    if (ctrl_thread_in_block() == 0)                                                               \
        CTRL_SLOT(Wide, row, CTRL_WORD(CTRL_WORD_FIRST_BLOCK) + ctrl_block_in_grid()) = total;

// Run by the one block of the second kernel.
#define CTRL_STORE_RESULT(Wide, role, total, row, result)                                          \
    for (long ctrl_i = ctrl_thread_in_block(); ctrl_i < CTRL_WORD(CTRL_WORD_BLOCKS);               \
         ctrl_i += ctrl_block_threads())                                                           \
        total = ctrl_combine_##Wide(role, total, CTRL_SLOT(Wide, row, ctrl_i));                    \
    total = ctrl_block_total_##Wide(role, total, ctrl_room);                                       \
    if (ctrl_thread_in_block() == 0)                                                               \
        *result = total;
