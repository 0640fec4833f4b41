/* What the CPU loop nest guesses of a body from its text.
 *
 * A copy of the body for every rank and for every value that might be the border would take too
 * long to compile, so both are guessed from the body's text, by searches that the compiler folds.
 * What a guess implies is checked at run time: a wrong one costs speed and nothing else. The
 * guesses that a thread may run twice only add to what the kernel's roles and kind promise. */
#ifndef CTRL_DETAIL_CPU_GUESSES_H
#define CTRL_DETAIL_CPU_GUESSES_H

#include <ctrl/detail/prototype.h>

#define CTRL_MENTIONS(text, word) (__builtin_strstr(text, word) != CTRL_NULL)

/* The dimension of the innermost loop: the last one that the body reads. */
#define CTRL_INNER_DIMENSION(text)           \
    (CTRL_MENTIONS(text, "threadId.z")   ? 2 \
     : CTRL_MENTIONS(text, "threadId.y") ? 1 \
     : CTRL_MENTIONS(text, "threadId.x") ? 0 \
     : CTRL_MENTIONS(text, ".z")         ? 2 \
                                         : CTRL_MENTIONS(text, ".y"))

/* Whether a body has 16 accesses or more. Their addresses are then dear to set up for each part of
 * each row, and gcc cannot tell so many apart under a mask. */
#define CTRL_CROWDED(text)                                                 \
    (__builtin_strlen(CTRL_PAST_16(text CTRL_TIMES_16("ctrl_offset("))) >= \
     sizeof CTRL_TIMES_16("ctrl_offset("))
#define CTRL_TIMES_4(word) word word word word
#define CTRL_TIMES_16(word) CTRL_TIMES_4(CTRL_TIMES_4(word))
#define CTRL_PAST_1(text) (__builtin_strstr(text, "ctrl_offset(") + 1)
#define CTRL_PAST_4(text) CTRL_PAST_1(CTRL_PAST_1(CTRL_PAST_1(CTRL_PAST_1(text))))
#define CTRL_PAST_16(text) CTRL_PAST_4(CTRL_PAST_4(CTRL_PAST_4(CTRL_PAST_4(text))))

/* Under a mask gcc lets an `int` wrap, and then cannot vectorise what it indexes. */
#ifdef __clang__
#define CTRL_CAN_MASK(text) true
#else
#define CTRL_CAN_MASK(text) (!CTRL_MENTIONS(text, "int ") || CTRL_MENTIONS(text, "int64_t "))
#endif

/* How many rows at either end a body seems to take for the border. They have no interior, and the
 * others are said to be inside, since a branch around a load stops the vectoriser even if it
 * depends only on the row. */
#define CTRL_ROW_REACH(text)                                                  \
    (1 + ((CTRL_MENTIONS(text, "- 2") || CTRL_MENTIONS(text, "-2")) &&        \
          (CTRL_COMPARES(text, ">=", "2") || CTRL_COMPARES(text, ">", "1") || \
           CTRL_COMPARES(text, "<", "2"))))
#define CTRL_COMPARES(text, sign, number) \
    (CTRL_MENTIONS(text, sign number) || CTRL_MENTIONS(text, sign " " number))

/* Whether a body seems to test for a border of one thread, and to reach no further. */
#define CTRL_STAYS_NEAR(text)                                                                    \
    (CTRL_MENTIONS(text, "if (") && (CTRL_MENTIONS(text, "- 1") || CTRL_MENTIONS(text, "-1")) && \
     !CTRL_MENTIONS(text, "- 2") && !CTRL_MENTIONS(text, "-2") && !CTRL_MENTIONS(text, "= 2"))

/* Whether a body seems to have a loop, and so may not be vectorised, or to count in an array. */
#define CTRL_COUNTS(text)                                                                      \
    (CTRL_MENTIONS(text, "++") || CTRL_MENTIONS(text, "--") || CTRL_MENTIONS(text, "for (") || \
     CTRL_MENTIONS(text, "] +=") || CTRL_MENTIONS(text, "]+="))

CTRL_INLINE bool ctrl_assigns(const char *access) {
    const char *end = __builtin_strstr(access, ")])");
    return end && __builtin_strncmp(end, ")]) = ", 6) == 0;
}

/* Whether a body has one or two accesses that begin as `start`, and only assigns them. */
CTRL_INLINE bool ctrl_only_assigns(const char *text, const char *start) {
    const char *first = __builtin_strstr(text, start);
    const char *second = first ? __builtin_strstr(first + 1, start) : CTRL_NULL;
    return first && ctrl_assigns(first) &&
           (!second || (ctrl_assigns(second) && !CTRL_MENTIONS(second + 1, start)));
}

/* The same of the tile called `name`, which is not read, or passed on, in any other way either. */
#define CTRL_ONLY_ASSIGNS(text, name)                                                              \
    (ctrl_only_assigns(text, "(" name ").data[") &&                                                \
     !CTRL_MENTIONS(text, "(" name ").ctrl_source") && !CTRL_MENTIONS(text, "(" name ").data)") && \
     !CTRL_MENTIONS(text, "(" name ",") && !CTRL_MENTIONS(text, " " name ",") &&                   \
     !CTRL_MENTIONS(text, " " name ")") && !CTRL_MENTIONS(text, "&" name))

#endif
