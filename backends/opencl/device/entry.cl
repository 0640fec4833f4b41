// What the generated kernels are made of. They stand among the user's names, so each name in a
// macro has a prefix.
//   CTRL_RANK              dimension CTRL_RANK - 1 runs along OpenCL's dimension 0
//   CTRL_DENSE             every tile's innermost stride is 1
//   CTRL_GROUP_0, _1, _2   the group's sizes, if CTRL_KERNEL_CHAR gives them
//   CTRL_FLAT_BLOCK        the group is too deep for a GPU, so the block is one row
//   CTRL_BOUNDED           threads outside the space run the body, for the sake of its barriers
//   CTRL_TAKES_ADDRESSES   the body may reach a tile through a pointer
//   CTRL_WORDS_IN_BUFFER   there are more words than the device takes as arguments

#if CTRL_WORDS_IN_BUFFER
#define CTRL_TAKE_WORDS __global const long *restrict ctrl_words
#define CTRL_WORD(i) ctrl_words[i]
#else
typedef struct {
    long at[CTRL_WORD_TOTAL];
} CtrlWords;
#define CTRL_TAKE_WORDS const CtrlWords ctrl_words
#define CTRL_WORD(i) ctrl_words.at[i]
#endif

// Passing a number through CtrlOffset tells the compiler its range.
#define CTRL_NUMBER(i) ((CtrlOffset)CTRL_WORD(i))

#define CTRL_AXIS(d) (CTRL_RANK - 1 - (d))
#ifdef CTRL_GROUP_0
#define CTRL_SIZE_OF(d) ((d) == 0 ? CTRL_GROUP_0 : (d) == 1 ? CTRL_GROUP_1 : CTRL_GROUP_2)
#else
#define CTRL_SIZE_OF(d) get_local_size(CTRL_AXIS(d))
#endif
#if CTRL_FLAT_BLOCK
#define CTRL_LOCAL_OF(d) \
    (get_local_id(0) / (((d) < 1 ? CTRL_GROUP_1 : 1) * ((d) < 2 ? CTRL_GROUP_2 : 1)) % CTRL_SIZE_OF(d))
#else
#define CTRL_LOCAL_OF(d) get_local_id(CTRL_AXIS(d))
#endif

// A thread's place along one dimension.
typedef struct {
    CtrlOffset id, end, count, in_group, group, size;
} CtrlPlace;

// Each block runs `span` groups in turn, and this is the one numbered `turn`.
CTRL_DEVICE_FUNCTION CtrlPlace ctrl_place(int d, CtrlOffset count, CtrlOffset end,
                                          CtrlOffset first_thread, CtrlOffset first_group,
                                          CtrlOffset span, CtrlOffset turn) {
    CtrlPlace place = {0, 1, 1, 0, 0, 1};
    if (d < CTRL_RANK) {
        const CtrlOffset in_grid = (CtrlOffset)get_group_id(CTRL_AXIS(d)) * span + turn;
        place.end = end;
        place.count = count;
        place.size = CTRL_SIZE_OF(d);
        place.in_group = CTRL_LOCAL_OF(d);
        place.group = first_group + in_grid;
        place.id = first_thread + in_grid * place.size + place.in_group;
    }
    return place;
}

#define CTRL_PLACE(d, span, turn)                                                                  \
    ctrl_place(d, CTRL_NUMBER(CTRL_WORD_COUNT + d), CTRL_NUMBER(CTRL_WORD_END + d),                \
               CTRL_NUMBER(CTRL_WORD_FIRST_THREAD + d), CTRL_NUMBER(CTRL_WORD_FIRST_GROUP + d),    \
               span, turn)
#define CTRL_INDEX(member) \
    { ctrl_x.member, ctrl_y.member, ctrl_z.member }

#define CTRL_FIND_THREAD(span, turn)                                                               \
    const CtrlPlace ctrl_x = CTRL_PLACE(0, span, turn), ctrl_y = CTRL_PLACE(1, 1, 0),              \
                    ctrl_z = CTRL_PLACE(2, 1, 0);                                                  \
    const bool ctrl_inside =                                                                       \
        (ctrl_x.id < ctrl_x.end) & (ctrl_y.id < ctrl_y.end) & (ctrl_z.id < ctrl_z.end);            \
    const CtrlIndex threadId = CTRL_INDEX(id), threadCount = CTRL_INDEX(count);
#define CTRL_FIND_GROUP \
    const CtrlIndex localId = CTRL_INDEX(in_group), groupId = CTRL_INDEX(group), groupSize = CTRL_INDEX(size);

#define CTRL_VIEW(at, role, last, last_data)                                                       \
    {                                                                                              \
        {CTRL_NUMBER(at + CTRL_WORD_CARD), CTRL_NUMBER(at + CTRL_WORD_CARD + 1),                   \
         CTRL_NUMBER(at + CTRL_WORD_CARD + 2), CTRL_NUMBER(at + CTRL_WORD_CARD + 3)},              \
        {CTRL_WORD(at + CTRL_WORD_STRIDE), CTRL_WORD(at + CTRL_WORD_STRIDE + 1),                   \
         CTRL_WORD(at + CTRL_WORD_STRIDE + 2), CTRL_DENSE ? 1 : CTRL_WORD(at + CTRL_WORD_STRIDE + 3)}, \
        last, last_data, role, (short)CTRL_WORD(at + CTRL_WORD_RANK)                               \
    }
#define CTRL_DATA(Tile, buffer, at) ((__global CtrlElement_##Tile *)(buffer + CTRL_WORD(at)))

#if CTRL_BOUNDED
#define CTRL_SINKS(role) (role != CTRL_ROLE_IN && !ctrl_inside)
#define CTRL_HELD(at, only_zero) \
    CTRL_BOUND_OR_ZERO(only_zero, CTRL_WORD(at + CTRL_WORD_FIRST), CTRL_WORD(at + CTRL_WORD_LAST))
#define CTRL_TILE(Tile, buffer, at, role)                                                          \
    {CTRL_SINKS(role) ? CTRL_DATA(Tile, ctrl_scratch, CTRL_WORD_SINK) : CTRL_DATA(Tile, buffer, at), \
     CTRL_DATA(Tile, buffer, at), 0,                                                               \
     CTRL_VIEW(at, role, CTRL_HELD(at, 0), CTRL_HELD(at, CTRL_SINKS(role) && !CTRL_TAKES_ADDRESSES))}
#else
#define CTRL_TILE(Tile, buffer, at, role)                                                          \
    {CTRL_DATA(Tile, buffer, at), CTRL_DATA(Tile, buffer, at), 0,                                  \
     CTRL_VIEW(at, role, CTRL_UNBOUNDED, CTRL_UNBOUNDED)}
#endif
#define CTRL_PARTIAL(partial, at, role) \
    {0, 0, &partial, CTRL_VIEW(at, role, CTRL_UNBOUNDED, CTRL_UNBOUNDED)}
