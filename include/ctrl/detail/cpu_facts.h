/* What the fast CPU nests tell the compiler of a thread's place, so that border tests fold away. */
#ifndef CTRL_DETAIL_CPU_FACTS_H
#define CTRL_DETAIL_CPU_FACTS_H

/* gcc keeps a branch to __builtin_unreachable() until after it has vectorised, and so does not
 * vectorise. An empty loop states the same fact, and is deleted early for being finite. */
#ifdef __clang__
#define CTRL_ASSUME(fact) __builtin_assume(fact)
#else
#define CTRL_ASSUME(fact)                      \
    for (const bool holds_ = (fact); !holds_;) \
    continue
#endif

/* Says that `index` is at least `reach` from both ends, in each form that a body may ask it, with
 * both widths of integer: a compiler matches such facts far more surely than it derives them. */
#define CTRL_ASSUME_INSIDE(index, count, reach)               \
    CTRL_ASSUME_INSIDE_AS((int)(index), (int)(count), reach); \
    CTRL_ASSUME_INSIDE_AS((int64_t)(index), (int64_t)(count), reach)
#define CTRL_ASSUME_INSIDE_AS(index, count, reach) \
    CTRL_ASSUME(index >= reach);                   \
    CTRL_ASSUME(index != count - reach);           \
    CTRL_ASSUME(index < count - reach);            \
    CTRL_ASSUME(index + reach < count);            \
    CTRL_ASSUME(index + (reach - 1) < count - 1);  \
    CTRL_ASSUME(index + (reach - 1) < count)

#define CTRL_ASSUME_LAST(index, count)               \
    CTRL_ASSUME_LAST_AS((int)(index), (int)(count)); \
    CTRL_ASSUME_LAST_AS((int64_t)(index), (int64_t)(count))
#define CTRL_ASSUME_LAST_AS(index, count) \
    CTRL_ASSUME(index >= count - 1);      \
    CTRL_ASSUME(index + 1 >= count)

/* The fast nests take rows up to this wide, so that a column plus a small offset fits an int. */
#define CTRL_MAX_WIDTH 0x7fff0000

#define CTRL_ASSUME_COLUMN(column_) \
    CTRL_ASSUME(column_ >= 0);      \
    CTRL_ASSUME(column_ < CTRL_MAX_WIDTH)

/* clang matches facts about a row only beside the body. gcc needs them once, and compiles sooner.
 */
#ifdef __clang__
#define CTRL_FACTS_BY_ROW (void)0
#define CTRL_FACTS_BY_THREAD CTRL_ASSUME_ROW_INSIDE
#else
#define CTRL_FACTS_BY_ROW CTRL_ASSUME_ROW_INSIDE
#define CTRL_FACTS_BY_THREAD (void)0
#endif
#define CTRL_ASSUME_ROW_INSIDE                             \
    do {                                                   \
        CTRL_ASSUME_FENCED(fence_planes_, plane_, count.x) \
        CTRL_ASSUME_FENCED(fence_rows_, row_, rows_)       \
    } while (0)
#define CTRL_ASSUME_FENCED(fenced, index, count) \
    if (fenced) {                                \
        CTRL_ASSUME_INSIDE(index, count, 1);     \
        if (reach_ == 2) {                       \
            CTRL_ASSUME_INSIDE(index, count, 2); \
        }                                        \
    }

#endif
