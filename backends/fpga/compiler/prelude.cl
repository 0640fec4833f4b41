// What the macros of an FPGA kernel file leave for the vendor's compiler to expand.

// Indices are as wide as offsets: a trip through 64 bits costs logic, and hides their strides.
typedef struct {
    CtrlOffset x, y, z;
} CtrlOffsets;
#define CtrlIndex CtrlOffsets
#define ctrl_scale(index, stride) ((CtrlOffset)(index) * (CtrlOffset)(stride))

#define CTRL_GROUP_IN_SPACE(axis) (get_group_id(axis) + get_global_offset(axis) / get_local_size(axis))

#define CTRL_INIT_KTILE(tile, T)                                                       \
    CTRL_DEVICE_ASSERT(__builtin_types_compatible_p(__typeof__(tile), KHitTile_##T),   \
                       "CTRL_INIT_KTILE: " #tile " is not a tile of " #T)

#define CTRL_REDUCE(result, role, value)                                               \
    do {                                                                               \
        const __typeof__(*(result) + 0) ctrl_old = *(result), ctrl_new = (value);      \
        *(result) = (role) == CTRL_ROLE_REDUCE_SUM   ? ctrl_old + ctrl_new             \
                    : (role) == CTRL_ROLE_REDUCE_MIN ? (ctrl_new < ctrl_old ? ctrl_new : ctrl_old) \
                                                     : (ctrl_new > ctrl_old ? ctrl_new : ctrl_old); \
    } while (0)

#define ctrl_receive(from) read_channel_intel(from)
#define ctrl_send(to, value) write_channel_intel(to, value)

// In an ENDLESS kernel, ctrl_running, ctrl_receive and ctrl_send become these. The host stops a run
// by sending its number, so a request that came too late for one run cannot end the next.
#define CTRL_RUNNING(stop)                                                  \
    ({                                                                      \
        bool ctrl_asked;                                                    \
        const uint ctrl_run = read_channel_nb_intel(stop, &ctrl_asked);     \
        ctrl_stopped |= ctrl_asked && ctrl_run == (uint)ctrl_space.run;     \
        !ctrl_stopped;                                                      \
    })
#define CTRL_RECEIVE_OR_END(stop, from)                                     \
    ({                                                                      \
        bool ctrl_got = false;                                              \
        __typeof__(read_channel_nb_intel(from, &ctrl_got)) ctrl_received;   \
        while (!ctrl_got) {                                                 \
            if (!CTRL_RUNNING(stop))                                        \
                return;                                                     \
            ctrl_received = read_channel_nb_intel(from, &ctrl_got);         \
        }                                                                   \
        ctrl_received;                                                      \
    })
#define CTRL_SEND_OR_END(stop, to, value)                                   \
    do {                                                                    \
        const __auto_type ctrl_sent = (value);                              \
        bool ctrl_gone = false;                                             \
        while (!ctrl_gone) {                                                \
            ctrl_gone = write_channel_nb_intel(to, ctrl_sent);              \
            if (!CTRL_RUNNING(stop))                                        \
                return;                                                     \
        }                                                                   \
    } while (0)
