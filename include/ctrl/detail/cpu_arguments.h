/* What the fast CPU nests do to a kernel's arguments: functions that its prototype defines. */
#ifndef CTRL_DETAIL_CPU_ARGUMENTS_H
#define CTRL_DETAIL_CPU_ARGUMENTS_H

#include <ctrl/detail/cpu_rows.h>

/* Returns whether a 32- or 64-bit integer equals `extent`, and stores `extent` in it, so that the
 * compiler knows the two as one value. */
CTRL_INLINE bool ctrl_tie(void *integer, size_t size, int64_t extent) {
    const int narrow = (int)extent;
    int64_t old = extent;
    int old_narrow = narrow;
    if (size == sizeof extent) {
        __builtin_memcpy(&old, integer, sizeof extent);
        __builtin_memcpy(integer, &extent, sizeof extent);
    } else {
        __builtin_memcpy(&old_narrow, integer, sizeof narrow);
        __builtin_memcpy(integer, &narrow, sizeof narrow);
    }
    return old == extent && old_narrow == narrow;
}

/* A bool, or a signed integer of 32 or 64 bits, tested as a flag or for its sign. */
CTRL_INLINE bool ctrl_test(const void *value, size_t size, bool for_sign) {
    bool flag = false;
    int narrow = 0;
    int64_t wide = 0;
    if (size == sizeof flag) {
        __builtin_memcpy(&flag, value, sizeof flag);
        return flag;
    }
    if (size == sizeof narrow) {
        __builtin_memcpy(&narrow, value, sizeof narrow);
        return for_sign ? narrow < 0 : narrow != 0;
    }
    __builtin_memcpy(&wide, value, sizeof wide);
    return for_sign ? wide < 0 : wide != 0;
}

/* Room for the accumulators of a lap. */
typedef struct {
    double accumulators[CTRL_LONG_RUN];
} CtrlKept;

/* ctrl_data_NAME is the data of parameter number `which`, and ctrl_rebase_NAME replaces it.
 *
 * ctrl_tie_NAME ties to one extent of the space whatever the body seems to take for it: the same
 * extent of the tiles that it asks for one or, if it asks for no extent at all, an integer value
 * (they are taken in order, as in `rows, columns`, and the last serves for those left). It returns
 * false if one of those differs, or if the body seems to know of no border.
 *
 * ctrl_mode_NAME makes the body's own test of the first value that it seems to branch on. gcc takes
 * such a test out of short loops only; in a longer one it computes both sides.
 *
 * ctrl_overwrites_NAME says that the body reads no tile that it writes. The roles promise that. But
 * reading an OUT tile is an easy mistake that is otherwise harmless, so the text must agree.
 *
 * ctrl_keep_NAME copies `count` accumulators of each reduction to `kept`, or back. */
#define CTRL_CPU_FAST_PROTOTYPE(name, parameters)                                            \
    enum { ctrl_has_bytes_##name = 0 CTRL_EACH(CTRL_CPU_HAS_BYTES, ~, parameters) };         \
    CTRL_INLINE bool ctrl_overwrites_##name(CTRL_UNUSED const char *text) {                  \
        return true CTRL_EACH(CTRL_CPU_OVERWRITES, ~, parameters);                           \
    }                                                                                        \
    CTRL_INLINE void ctrl_keep_##name(CTRL_UNUSED const CtrlArguments_##name *arguments,     \
                                      CTRL_UNUSED int slot_, CTRL_UNUSED int count_,         \
                                      CTRL_UNUSED CtrlKept *kept_, CTRL_UNUSED bool back_) { \
        CTRL_EACH(CTRL_CPU_KEEP, ~, parameters);                                             \
    }                                                                                        \
    CTRL_INLINE void *ctrl_data_##name(CTRL_UNUSED const CtrlArguments_##name *arguments,    \
                                       CTRL_UNUSED int which_) {                             \
        CTRL_EACH(CTRL_CPU_DATA, ~, parameters)                                              \
        return CTRL_NULL;                                                                    \
    }                                                                                        \
    CTRL_INLINE bool ctrl_mode_##name(CTRL_UNUSED const CtrlArguments_##name *arguments,     \
                                      CTRL_UNUSED const char *text) {                        \
        CTRL_EACH(CTRL_CPU_MODE, ~, parameters)                                              \
        return false;                                                                        \
    }                                                                                        \
    CTRL_INLINE void ctrl_rebase_##name(CTRL_UNUSED CtrlArguments_##name *arguments,         \
                                        CTRL_UNUSED void *const *data) {                     \
        CTRL_EACH(CTRL_CPU_REBASE, ~, parameters);                                           \
    }                                                                                        \
    CTRL_INLINE bool ctrl_tie_##name(CTRL_UNUSED CtrlArguments_##name *arguments,            \
                                     const char *text, int dimension_,                       \
                                     CTRL_UNUSED int64_t extent_) {                          \
        const bool asks_ =                                                                   \
            CTRL_MENTIONS(text, "threadCount") || CTRL_MENTIONS(text, ".view.card");         \
        const int integers_ = !asks_ * (0 CTRL_EACH(CTRL_CPU_COUNT_INTEGER, ~, parameters)); \
        CTRL_UNUSED int to_skip = integers_ > dimension_ ? dimension_ : integers_ - 1;       \
        bool tied_ = asks_ || integers_ > 0;                                                 \
        CTRL_EACH(CTRL_CPU_TIE, ~, parameters)                                               \
        return tied_;                                                                        \
    }
#define CTRL_CPU_HAS_BYTES(unused, role, type, name) \
    CTRL_BY_ROLE(role, , | (sizeof(CtrlElement_##type) == 1))
#define CTRL_CPU_OVERWRITES(unused, role, type, name) \
    &&CTRL_ROLE_##role != CTRL_ROLE_IO &&             \
        (CTRL_ROLE_##role != CTRL_ROLE_OUT || CTRL_ONLY_ASSIGNS(text, #name))
#define CTRL_CPU_KEEP(unused, role, type, name) \
    CTRL_BY_ROLE(role, BOOST_PP_EAT, CTRL_CPU_KEEP_TILE)(role, name)
#define CTRL_CPU_KEEP_TILE(role, name)                                             \
    if (CTRL_ROLE_##role >= CTRL_ROLE_REDUCE_SUM) {                                \
        void *const slots_ = arguments->name.data + slot_, *const copy_ = kept_++; \
        __builtin_memcpy(back_ ? slots_ : copy_, back_ ? copy_ : slots_,           \
                         (size_t)count_ * sizeof *arguments->name.data);           \
    }
#define CTRL_CPU_DATA(unused, role, type, name) \
    if (which_-- == 0)                          \
        return CTRL_BY_ROLE(role, CTRL_NULL, arguments->name.data);
#define CTRL_CPU_MODE(unused, role, type, name) \
    CTRL_BY_ROLE(role, CTRL_CPU_MODE_VALUE, BOOST_PP_EAT)(type, name)
#define CTRL_CPU_MODE_VALUE(type, name)                                              \
    if (CTRL_CPU_IS_INTEGER(type) || CTRL_TYPE_CLASS(type) == CTRL_CLASS_BOOL) {     \
        const bool for_sign =                                                        \
            CTRL_MENTIONS(text, #name " < 0") || CTRL_MENTIONS(text, #name " >= 0"); \
        if (for_sign || CTRL_MENTIONS(text, "if (" #name ")") ||                     \
            CTRL_MENTIONS(text, "= " #name " ?"))                                    \
            return ctrl_test(&arguments->name, sizeof(type), for_sign);              \
    }
#define CTRL_CPU_REBASE(unused, role, type, name) \
    CTRL_BY_ROLE(role, , arguments->name.data = (CtrlElement_##type *)*data;) data++;
#define CTRL_CPU_COUNT_INTEGER(unused, role, type, name) +CTRL_CPU_IS_INTEGER(type)
#define CTRL_CPU_IS_INTEGER(type)                      \
    ((CTRL_TYPE_CLASS(type) == CTRL_CLASS_SIGNED ||    \
      CTRL_TYPE_CLASS(type) == CTRL_CLASS_UNSIGNED) && \
     (sizeof(type) == sizeof(int) || sizeof(type) == sizeof(int64_t)))
#define CTRL_CPU_TIE(unused, role, type, name) \
    CTRL_BY_ROLE(role, CTRL_CPU_TIE_VALUE, CTRL_CPU_TIE_TILE)(type, name)
#define CTRL_CPU_TIE_VALUE(type, name)               \
    if (CTRL_CPU_IS_INTEGER(type) && to_skip-- == 0) \
        tied_ &= ctrl_tie((void *)&arguments->name, sizeof(type), extent_);
#define CTRL_CPU_TIE_TILE(type, name)                              \
    if (CTRL_MENTIONS(text, "(" #name ").view.card")) {            \
        tied_ &= arguments->name.view.card[dimension_] == extent_; \
        arguments->name.view.card[dimension_] = extent_;           \
    }

#endif
