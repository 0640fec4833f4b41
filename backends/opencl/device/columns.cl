// With CTRL_FOR_COLUMNS a work-item runs its group's part of a row. The compiler unrolls the body
// into one loop for the margins and one for the interior, where it is told that a thread's
// neighbours exist. The body's border tests then fold away, and that loop is vectorised.
#define CTRL_MARGIN 2
#define CTRL_ROW_PLACE(d) CTRL_PLACE(d, (d) == CTRL_RANK - 1 ? CTRL_NUMBER(CTRL_WORD_SPAN) : 1, 0)
#define CTRL_IN_ROW(d, place) ((d) == CTRL_RANK - 1 ? ctrl_column : place.id)
#define CTRL_OFF_BORDER(d, place) \
    ((d) >= CTRL_RANK - 1 || (place.id >= CTRL_MARGIN && place.id < place.count - CTRL_MARGIN))
#define CTRL_ASSUME_INSIDE(d, member)                                                              \
    if (ctrl_interior && (d) < CTRL_RANK) {                                                        \
        CTRL_ASSUME_INSIDE_AS(threadId.member, threadCount.member);                                \
        CTRL_ASSUME_INSIDE_AS((CtrlOffset)threadId.member, (CtrlOffset)threadCount.member);        \
    }
#define CTRL_ASSUME_INSIDE_AS(index, count)                                                        \
    __builtin_assume(index >= CTRL_MARGIN);                                                        \
    __builtin_assume(index < count - CTRL_MARGIN);                                                 \
    __builtin_assume(index < count - 1);                                                           \
    __builtin_assume(index != count - 1);                                                          \
    __builtin_assume(index + 1 < count)

#define CTRL_FOR_COLUMNS                                                                           \
    const CtrlPlace ctrl_x = CTRL_ROW_PLACE(0), ctrl_y = CTRL_ROW_PLACE(1),                        \
                    ctrl_z = CTRL_ROW_PLACE(2),                                                    \
                    ctrl_row = CTRL_RANK == 1 ? ctrl_x : CTRL_RANK == 2 ? ctrl_y : ctrl_z;         \
    if (ctrl_x.id >= ctrl_x.end || ctrl_y.id >= ctrl_y.end)                                        \
        return;                                                                                    \
    const CtrlOffset ctrl_end =                                                                    \
        ctrl_row.id + CTRL_LESSER(CTRL_NUMBER(CTRL_WORD_SPAN), ctrl_row.end - ctrl_row.id);        \
    const CtrlOffset ctrl_first = CTRL_OFF_BORDER(0, ctrl_x) && CTRL_OFF_BORDER(1, ctrl_y)         \
                                      ? CTRL_LESSER(CTRL_GREATER(ctrl_row.id, CTRL_MARGIN), ctrl_end) \
                                      : ctrl_end;                                                  \
    const CtrlOffset ctrl_stop =                                                                   \
        CTRL_GREATER(ctrl_first, CTRL_LESSER(ctrl_end, ctrl_row.count - CTRL_MARGIN));             \
    _Pragma("nounroll") for (int ctrl_right = 0; ctrl_right < 2; ctrl_right++)                     \
    _Pragma("unroll") for (int ctrl_interior = 0; ctrl_interior < 2; ctrl_interior++)              \
    for (CtrlOffset ctrl_column = ctrl_right ? ctrl_stop : ctrl_interior ? ctrl_first : ctrl_row.id, \
                    ctrl_limit = ctrl_interior ? ctrl_stop : ctrl_right ? ctrl_end : ctrl_first;   \
         ctrl_column < ctrl_limit; ctrl_column++)
#define CTRL_LESSER(a, b) ((a) < (b) ? (a) : (b))
#define CTRL_GREATER(a, b) ((a) > (b) ? (a) : (b))
#define CTRL_FIND_COLUMN                                                                           \
    const bool ctrl_inside = true;                                                                 \
    const CtrlIndex threadId = {CTRL_IN_ROW(0, ctrl_x), CTRL_IN_ROW(1, ctrl_y), CTRL_IN_ROW(2, ctrl_z)}; \
    const CtrlIndex threadCount = CTRL_INDEX(count);                                               \
    CTRL_ASSUME_INSIDE(0, x) CTRL_ASSUME_INSIDE(1, y) CTRL_ASSUME_INSIDE(2, z)
