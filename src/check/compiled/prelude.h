/* Makes the host a device, for the text that common::assemble gives, as C or as C++. */

CTRL_API CtrlCheckedBody ctrl_checked;

#define CTRL_DEVICE_NULL CTRL_NULL
#define CTRL_DEVICE_ASSERT CTRL_STATIC_ASSERT
#define CTRL_DEVICE_FUNCTION static inline

/* `view.last` holds the parameter's number. */
#define CTRL_DEVICE_TILE(name, T)                                                           \
    typedef T CtrlElement_##name;                                                           \
    typedef struct name {                                                                   \
        CtrlElement_##name *data;                                                           \
        const CtrlElement_##name *ctrl_source;                                              \
        CtrlElement_##name *ctrl_partial;                                                   \
        CtrlView view;                                                                      \
    } name, K##name;                                                                        \
    static inline name ctrl_bind_##name(const CtrlCheckedThread *ctrl_thread, int ctrl_i) { \
        const CtrlTile *ctrl_given = (const CtrlTile *)CTRL_ARGUMENT(ctrl_i);               \
        const CtrlRole ctrl_role = ctrl_thread->parameters[ctrl_i].role;                    \
        CtrlElement_##name *ctrl_real = (CtrlElement_##name *)ctrl_given->data;             \
        CtrlElement_##name *ctrl_target = ctrl_thread->sink && ctrl_role != CTRL_ROLE_IN    \
                                              ? (CtrlElement_##name *)ctrl_thread->sink     \
                                              : ctrl_real;                                  \
        name ctrl_tile = {ctrl_target, ctrl_real, ctrl_target, ctrl_given->view};           \
        ctrl_tile.view.last = ctrl_i;                                                       \
        ctrl_tile.view.key = ctrl_role;                                                     \
        return ctrl_tile;                                                                   \
    }                                                                                       \
    CTRL_SEMICOLON
#define last_data last

#define CTRL_HIT(...) CTRL_HIT_PADDED(__VA_ARGS__, 0, 0, 0, ~)
#define CTRL_HIT_PADDED(file, line, writes, count, parameter, i, j, k, l, ...) \
    ctrl_checked.offset(file, line, writes, count, parameter, i, j, k, l)
#define CTRL_INDEX(index, stride) (int64_t)(index)

/* A group never leaves its worker. */
#define CTRL_LOCAL static __thread
#define ctrl_barrier() ctrl_checked.barrier()

#define CTRL_GROUP_PARAMETERS \
    , const CtrlIndex localId, const CtrlIndex groupId, const CtrlIndex groupSize
#define CTRL_GROUP_ARGUMENTS , ctrl_thread->local_id, ctrl_thread->group_id, ctrl_thread->group_size

#define CTRL_ARGUMENT(i) ((const char *)ctrl_thread->arguments + ctrl_thread->parameters[i].offset)
#define CTRL_PASS_VALUE(i, T) , *(T *)CTRL_ARGUMENT(i)
#define CTRL_PASS_TILE(i, Tile, role) , ctrl_bind_##Tile(ctrl_thread, i)
#define CTRL_ENTRY(...)                                                                   \
    static void ctrl_run(const CtrlCheckedThread *ctrl_thread) {                          \
        ctrl_body(ctrl_thread->id, ctrl_thread->count __VA_ARGS__ CTRL_DEVICE_PARAMETERS( \
                                       CTRL_PASS_VALUE, CTRL_PASS_TILE, CTRL_PASS_TILE)); \
    }                                                                                     \
    CtrlCheckedBody ctrl_checked = {ctrl_run, CTRL_NULL, CTRL_NULL};
