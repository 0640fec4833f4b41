/* The loop nest that runs a GENERIC or CPU body over one block of threads.
 *
 * Every kernel has a plain nest that takes any block. An optimised build adds a fast nest for each
 * instruction set, for blocks that are dense and distinct. It cuts each row into two margins and an
 * interior, where the compiler is told that a thread's neighbours exist: the body's border tests
 * then fold away, and what would be gathers become plain vector loads.
 *
 * A copy of the body for every rank and for every value that might be the border would take too
 * long to compile, so both are guessed from the body's text, by searches that the compiler folds.
 * What a guess implies is checked at run time: a wrong one costs speed and nothing else.
 *
 * The macros' locals end in an underscore, since they expand after the user's `#define width`. */
#ifndef CTRL_DETAIL_CPU_LOOP_H
#define CTRL_DETAIL_CPU_LOOP_H

#include <ctrl/detail/prototype.h>

#include <boost/preprocessor/seq/for_each_i.hpp>

#define CTRL_CPU_BODY CTRL_INLINE
#define CTRL_MENTIONS(text, word) (__builtin_strstr(text, word) != CTRL_NULL)

/* The dimension of the innermost loop: the last one that the body reads. */
#define CTRL_INNER_DIMENSION(text)           \
    (CTRL_MENTIONS(text, "threadId.z")   ? 2 \
     : CTRL_MENTIONS(text, "threadId.y") ? 1 \
     : CTRL_MENTIONS(text, "threadId.x") ? 0 \
     : CTRL_MENTIONS(text, ".z")         ? 2 \
                                         : CTRL_MENTIONS(text, ".y"))

CTRL_INLINE int64_t ctrl_component(CtrlIndex index, int dimension) {
    return dimension == 0 ? index.x : dimension == 1 ? index.y : index.z;
}

/* The index whose `inner` component is `column`, and whose others are `plane` and `row`. */
CTRL_INLINE CtrlIndex ctrl_thread_at(int inner, int64_t plane, int64_t row, int64_t column) {
    CtrlIndex id = {inner == 0 ? column : plane,
                    inner == 0   ? plane
                    : inner == 1 ? column
                                 : row,
                    inner == 2 ? column : row};
    return id;
}

#define CTRL_FOR_ROWS(T, block_, inner_) \
    CTRL_FOR(T, plane_, block_, (inner_) == 0) CTRL_FOR(T, row_, block_, 2 - (inner_) / 2)
#define CTRL_FOR(T, index, block_, dimension_)                    \
    for (T index = (T)ctrl_component((block_).begin, dimension_); \
         index < (T)ctrl_component((block_).end, dimension_); index++)

/* In the prototype: ctrl_call_NAME runs one thread. `ctrl_slot` picks its accumulators. */
#define CTRL_CPU_PROTOTYPE(name, parameters)                                            \
    enum { ctrl_reduces_##name = 0 CTRL_EACH(CTRL_CPU_REDUCES, ~, parameters) };        \
    CTRL_INLINE void ctrl_call_##name(                                                  \
        CtrlBody_##name *ctrl_body, CTRL_UNUSED const CtrlArguments_##name *ctrl_block, \
        CtrlIndex ctrl_id, CtrlIndex ctrl_count, CTRL_UNUSED int64_t ctrl_slot,         \
        CTRL_UNUSED bool ctrl_dense) {                                                  \
        CTRL_EACH(CTRL_AS_LOCAL, ctrl_block, parameters)                                \
        CTRL_EACH(CTRL_CPU_BIND, ~, parameters)                                         \
        ctrl_body(ctrl_id, ctrl_count CTRL_EACH(CTRL_AS_NAME, ~, parameters));          \
    }                                                                                   \
    CTRL_CPU_FAST_PROTOTYPE(name, parameters)
#define CTRL_CPU_REDUCES(unused, role, type, name) | (CTRL_ROLE_##role >= CTRL_ROLE_REDUCE_SUM)
#define CTRL_CPU_BIND(unused, role, type, name) \
    CTRL_BY_ROLE(role, BOOST_PP_EAT, CTRL_CPU_BIND_TILE)(role, name)
#define CTRL_CPU_BIND_TILE(role, name)            \
    if (ctrl_dense)                               \
        (name).view.stride[3] = 1;                \
    if (CTRL_ROLE_##role >= CTRL_ROLE_REDUCE_SUM) \
        (name).data += ctrl_slot;

/* In the definition: ctrl_run_NAME_KIND. */
#define CTRL_CPU_LOOPS(name, kind, parameters, body) \
    CTRL_CPU_NESTS(name, name##_##kind, parameters, CTRL_TEXT body)
#define CTRL_CPU_NESTS(name, stem, parameters, text)                                             \
    CTRL_CPU_FAST_NESTS(name, stem, parameters, text)                                            \
    CTRL_CPU_TUNED static void ctrl_run_##stem(const void *given_, const CtrlBlock *bounds_) {   \
        const int inner_ = CTRL_INNER_DIMENSION(text);                                           \
        CTRL_CPU_DISPATCH(name, stem, parameters, text)                                          \
        const CtrlArguments_##name arguments = *(const CtrlArguments_##name *)given_;            \
        const CtrlBlock block_ = *bounds_;                                                       \
        const int last = block_.threads.rank - 1;                                                \
        CTRL_FOR_ROWS(int64_t, block_, inner_) {                                                 \
            CTRL_FOR(int64_t, column_, block_, inner_) {                                         \
                const CtrlIndex id_ = ctrl_thread_at(inner_, plane_, row_, column_);             \
                ctrl_call_##name(ctrl_body_##stem, &arguments, id_, block_.threads.count,        \
                                 ctrl_component(id_, last) - ctrl_component(block_.begin, last), \
                                 false);                                                         \
            }                                                                                    \
        }                                                                                        \
    }

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define CTRL_SANITIZED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CTRL_SANITIZED
#endif

/* Nothing is vectorised in these builds, so more nests would only take time to compile. */
#if !defined(__OPTIMIZE__) || defined(CTRL_SANITIZED)

#define CTRL_CPU_TUNED
#define CTRL_CPU_FAST_PROTOTYPE(name, parameters)
#define CTRL_CPU_FAST_NESTS(name, stem, parameters, text)
#define CTRL_CPU_DISPATCH(name, stem, parameters, text)

#else

/* gcc's -O2 leaves loops of unknown length scalar. CTRL_ASSUME needs finite-loops. Its -std=c99
 * would forbid the fused multiply-add that clang and every device use. Unless each loop has its
 * registers allocated apart, the bulk spills for the sake of the runs. */
#ifdef __clang__
#define CTRL_CPU_TUNED
#else
#define CTRL_CPU_TUNED \
    __attribute__((optimize("O3", "finite-loops", "fp-contract=fast", "ira-region=all")))
#endif

/* CTRL_EACH_ISA(macro, ...) expands macro(suffix, attributes, is_present, ...), the best first. */
#if defined(__x86_64__) && !defined(__AVX512BW__)
#define CTRL_EACH_ISA(macro, ...)                                                         \
    macro(avx512, __attribute__((target("avx512f,avx512vl,avx512bw,avx512dq,fma,bmi2"))), \
          !crowded_ && __builtin_cpu_supports("avx512bw"), __VA_ARGS__)                   \
        macro(avx2, __attribute__((target("avx2,fma"))),                                  \
              __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"), __VA_ARGS__)
#else
#define CTRL_EACH_ISA(macro, ...) macro(native, , true, __VA_ARGS__)
#endif

/* Whether a body has 16 accesses or more. Its time then goes in loads, of which narrower vectors
 * split fewer across cache lines, and gcc cannot tell so many apart under a mask. */
#define CTRL_CROWDED(text)                                                 \
    (__builtin_strlen(CTRL_PAST_16(text CTRL_TIMES_16("ctrl_offset("))) >= \
     sizeof CTRL_TIMES_16("ctrl_offset("))
#define CTRL_TIMES_4(word) word word word word
#define CTRL_TIMES_16(word) CTRL_TIMES_4(CTRL_TIMES_4(word))
#define CTRL_PAST_1(text) (__builtin_strstr(text, "ctrl_offset(") + 1)
#define CTRL_PAST_4(text) CTRL_PAST_1(CTRL_PAST_1(CTRL_PAST_1(CTRL_PAST_1(text))))
#define CTRL_PAST_16(text) CTRL_PAST_4(CTRL_PAST_4(CTRL_PAST_4(CTRL_PAST_4(text))))

/* Threads this near an end of their row are not in its interior. */
#define CTRL_MARGIN 2

/* An interior is a bulk of whole vectors, and at either end at most one run, vectorised apart.
 *
 * With masks a run is a vector whose spare lanes are off. A vector across two cache lines costs
 * twice, so the bulk of a long row starts at an aligned column; not over bytes, whose runs are
 * dear.
 *
 * Without masks the compiler's remainder loops serve, except over bytes, where they leave up to
 * CTRL_LONG_RUN - 1 threads to scalar code. There the interior ends in a whole run, or in none. */
#define CTRL_RUN 16
#define CTRL_LONG_RUN 32
#define CTRL_MASKED_BYTES 64
#define CTRL_LONG_ROW 256
#define CTRL_KEEP_LOOP _Pragma("GCC unroll 1")

#define CTRL_MASKS_avx512 true
#define CTRL_MASKS_avx2 false
#ifdef __AVX512BW__
#define CTRL_MASKS_native true
#else
#define CTRL_MASKS_native false
#endif

/* Under a mask gcc lets an `int` wrap, and then cannot vectorise what it indexes. */
#ifdef __clang__
#define CTRL_CAN_MASK(text) true
#else
#define CTRL_CAN_MASK(text) (!CTRL_MENTIONS(text, "int ") || CTRL_MENTIONS(text, "int64_t "))
#endif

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

/* A branch around a load stops the vectoriser even if it depends only on the row. So for a body
 * that branches, the first and last rows have no interior, and the others are said to be inside
 * too. */
#define CTRL_BRANCHES(text)                                                                    \
    (CTRL_MENTIONS(text, "if (") || CTRL_MENTIONS(text, "if(") || CTRL_MENTIONS(text, "&&") || \
     CTRL_MENTIONS(text, "||"))

CTRL_INLINE bool ctrl_inside(int64_t index, int64_t count) {
    return index > 0 && index < count - 1;
}

/* The fast nests take rows up to this wide, so that a column plus a small offset fits an int. */
#define CTRL_MAX_WIDTH 0x7fff0000

#define CTRL_ASSUME_COLUMN(column_) \
    CTRL_ASSUME(column_ >= 0);      \
    CTRL_ASSUME(column_ < CTRL_MAX_WIDTH)

/* The identity on the columns of a fast nest, in a form that tells the compiler their range. */
CTRL_INLINE int ctrl_column(CtrlIndex index, int inner) {
    const uint64_t column = (uint64_t)ctrl_component(index, inner);
    return (int)(column < CTRL_MAX_WIDTH ? column : CTRL_MAX_WIDTH);
}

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

/* ctrl_data_NAME is the data of parameter number `which`, and ctrl_rebase_NAME replaces it.
 *
 * ctrl_tie_NAME ties to one extent of the space whatever the body seems to take for it: the same
 * extent of the tiles that it asks for one or, if it asks for no extent at all, an integer value
 * (they are taken in order, as in `rows, columns`, and the last serves for those left). It returns
 * false if one of those differs, or if the body seems to know of no border.
 *
 * ctrl_mode_NAME makes the body's own test of the first value that it seems to branch on. gcc takes
 * such a test out of short loops only; in a longer one it computes both sides. */
#define CTRL_CPU_FAST_PROTOTYPE(name, parameters)                                                  \
    enum { ctrl_has_bytes_##name = 0 CTRL_EACH(CTRL_CPU_HAS_BYTES, ~, parameters) };               \
    CTRL_INLINE void *ctrl_data_##name(CTRL_UNUSED const CtrlArguments_##name *arguments,          \
                                       CTRL_UNUSED int which_) {                                   \
        CTRL_EACH(CTRL_CPU_DATA, ~, parameters)                                                    \
        return CTRL_NULL;                                                                          \
    }                                                                                              \
    CTRL_INLINE bool ctrl_mode_##name(CTRL_UNUSED const CtrlArguments_##name *arguments,           \
                                      CTRL_UNUSED const char *text) {                              \
        CTRL_EACH(CTRL_CPU_MODE, ~, parameters)                                                    \
        return false;                                                                              \
    }                                                                                              \
    CTRL_INLINE void ctrl_rebase_##name(CTRL_UNUSED CtrlArguments_##name *arguments,               \
                                        CTRL_UNUSED void *const *data){CTRL_EACH(                  \
        CTRL_CPU_REBASE, ~,                                                                        \
        parameters)} CTRL_INLINE bool ctrl_tie_##name(CTRL_UNUSED CtrlArguments_##name *arguments, \
                                                      const char *text, int dimension_,            \
                                                      CTRL_UNUSED int64_t extent_) {               \
        const bool asks_ =                                                                         \
            CTRL_MENTIONS(text, "threadCount") || CTRL_MENTIONS(text, ".view.card");               \
        const int integers_ = !asks_ * (0 CTRL_EACH(CTRL_CPU_COUNT_INTEGER, ~, parameters));       \
        CTRL_UNUSED int to_skip = integers_ > dimension_ ? dimension_ : integers_ - 1;             \
        bool tied_ = asks_ || integers_ > 0;                                                       \
        CTRL_EACH(CTRL_CPU_TIE, ~, parameters)                                                     \
        return tied_;                                                                              \
    }
#define CTRL_CPU_HAS_BYTES(unused, role, type, name) \
    CTRL_BY_ROLE(role, , | (sizeof(CtrlElement_##type) == 1))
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

/* The tiles' data come as restrict parameters of a function that is not inlined, the one form that
 * both compilers keep track of. Their pragmas that waive dependences would waive those through a
 * body's local arrays too. */
#define CTRL_CPU_FAST_NESTS(name, stem, parameters, text) \
    CTRL_EACH_ISA(CTRL_CPU_FAST_NEST, name, stem, parameters, text)
#define CTRL_CPU_FAST_NEST(isa, attributes, is_present, name, stem, parameters, text)              \
    attributes CTRL_CPU_TUNED __attribute__((noinline)) static void ctrl_##isa##_##stem(           \
        const void *given_,                                                                        \
        const CtrlBlock *bounds_ BOOST_PP_SEQ_FOR_EACH_I(CTRL_CPU_RESTRICT, ~, parameters)) {      \
        const int inner_ = CTRL_INNER_DIMENSION(text);                                             \
        const CtrlBlock block_ = *bounds_;                                                         \
        const int width_ = (int)ctrl_component(block_.threads.count, inner_);                      \
        const int begin = ctrl_column(block_.begin, inner_);                                       \
        const int end = ctrl_column(block_.end, inner_);                                           \
        const CtrlIndex count = {(int)block_.threads.count.x, (int)block_.threads.count.y,         \
                                 (int)block_.threads.count.z};                                     \
        void *const data[] = {BOOST_PP_SEQ_FOR_EACH_I(CTRL_CPU_POINTER, ~, parameters) CTRL_NULL}; \
        CtrlArguments_##name arguments = *(const CtrlArguments_##name *)given_;                    \
        ctrl_rebase_##name(&arguments, data);                                                      \
        CtrlArguments_##name tied_ = arguments;                                                    \
        const int first_ = begin > CTRL_MARGIN ? begin : CTRL_MARGIN;                              \
        const int room_ = (end < width_ - CTRL_MARGIN ? end : width_ - CTRL_MARGIN) - first_;      \
        const bool masks_ = CTRL_MASKS_##isa && CTRL_CAN_MASK(text) && !CTRL_CROWDED(text);        \
        const int run_ = masks_ && ctrl_has_bytes_##name ? CTRL_MASKED_BYTES : CTRL_RUN;           \
        const bool cut_ = !masks_ && ctrl_has_bytes_##name;                                        \
        const int stop_ = first_ + (cut_ ? room_ & -CTRL_RUN : room_);                             \
        const bool aligns_ = masks_ && !ctrl_has_bytes_##name && room_ >= CTRL_LONG_ROW;           \
        const int head_ = aligns_ ? (first_ + run_ - 1) & -run_ : first_;                          \
        const int whole_ = masks_ ? -run_ : cut_ ? -CTRL_LONG_RUN : -1;                            \
        const int bulk_ = stop_ < head_ ? head_ : head_ + ((stop_ - head_) & whole_);              \
        const bool fence_x = inner_ > 0 && CTRL_BRANCHES(text), fence_y = inner_ > 1 && fence_x;   \
        const bool is_tied = ctrl_tie_##name(&tied_, text, inner_, width_) &&                      \
                             (!fence_x || ctrl_tie_##name(&tied_, text, 0, count.x)) &&            \
                             (!fence_y || ctrl_tie_##name(&tied_, text, 1, count.y));              \
        CTRL_FOR_ROWS(int, block_, inner_) {                                                       \
            const bool has_interior = is_tied && first_ < stop_ &&                                 \
                                      (!fence_x || ctrl_inside(plane_, count.x)) &&                \
                                      (!fence_y || ctrl_inside(row_, count.y));                    \
            /* Both margins go through one copy of the body, and both runs through another. */     \
            for (int from_ = begin, to_ = has_interior ? first_ : end;;                            \
                 from_ = stop_, to_ = end) {                                                       \
                for (int column_ = from_; column_ < to_; column_++) {                              \
                    CTRL_ASSUME_COLUMN(column_);                                                   \
                    ctrl_call_##name(ctrl_body_##stem, &arguments,                                 \
                                     ctrl_thread_at(inner_, plane_, row_, column_), count,         \
                                     (int64_t)column_ - begin, true);                              \
                }                                                                                  \
                if (!has_interior)                                                                 \
                    break;                                                                         \
                /* Where there is no such border these state facts about constants. */             \
                CTRL_ASSUME_INSIDE(fence_x ? plane_ : 1, fence_x ? count.x : 3, 1);                \
                CTRL_ASSUME_INSIDE(fence_y ? row_ : 1, fence_y ? count.y : 3, 1);                  \
                const bool left_ = to_ != end;                                                     \
                if (left_ ? first_ < head_ : bulk_ < stop_) {                                      \
                    const int start_ = left_ ? head_ - run_ : bulk_;                               \
                    CTRL_KEEP_LOOP                                                                 \
                    for (int step_ = 0; step_ < run_; step_++) {                                   \
                        const int column_ = start_ + step_;                                        \
                        if (!masks_ || (unsigned)(column_ - first_) < (unsigned)room_) {           \
                            CTRL_CPU_INTERIOR(name, stem, column_);                                \
                        }                                                                          \
                    }                                                                              \
                }                                                                                  \
                if (!left_)                                                                        \
                    break;                                                                         \
                if (ctrl_mode_##name(&tied_, text)) /* NOLINT(bugprone-branch-clone) */            \
                    CTRL_CPU_BULK(name, stem)                                                      \
                else                                                                               \
                    CTRL_CPU_BULK(name, stem)                                                      \
            }                                                                                      \
        }                                                                                          \
    }
#define CTRL_CPU_BULK(name, stem)                           \
    for (int column_ = head_; column_ < bulk_; column_++) { \
        CTRL_CPU_INTERIOR(name, stem, column_);             \
    }
#define CTRL_CPU_INTERIOR(name, stem, column_)                                                \
    CTRL_ASSUME_COLUMN(column_);                                                              \
    CTRL_ASSUME_INSIDE(column_, width_, 1);                                                   \
    CTRL_ASSUME_INSIDE(column_, width_, CTRL_MARGIN);                                         \
    ctrl_call_##name(ctrl_body_##stem, &tied_, ctrl_thread_at(inner_, plane_, row_, column_), \
                     count, (int64_t)column_ - begin, true)
#define CTRL_CPU_RESTRICT(r, unused, i, parameter) , void *__restrict data##i
#define CTRL_CPU_POINTER(r, unused, i, parameter) data##i,
#define CTRL_CPU_ARGUMENT(r, name, i, parameter) \
    , ctrl_data_##name((const CtrlArguments_##name *)given_, i)

/* A reduction's accumulators lie along the last dimension, so that must be the inner one. */
#define CTRL_CPU_DISPATCH(name, stem, parameters, text)                     \
    if (bounds_->dense && bounds_->distinct &&                              \
        ctrl_component(bounds_->threads.count, inner_) <= CTRL_MAX_WIDTH && \
        (!ctrl_reduces_##name || bounds_->threads.rank == inner_ + 1)) {    \
        CTRL_UNUSED const bool crowded_ = CTRL_CROWDED(text);               \
        CTRL_EACH_ISA(CTRL_CPU_TRY, name, stem, parameters)                 \
    }
#define CTRL_CPU_TRY(isa, attributes, is_present, name, stem, parameters)                          \
    if (is_present) {                                                                              \
        ctrl_##isa##_##stem(given_,                                                                \
                            bounds_ BOOST_PP_SEQ_FOR_EACH_I(CTRL_CPU_ARGUMENT, name, parameters)); \
        return;                                                                                    \
    }

#endif

#endif
