/* The loop nest that runs a GENERIC or CPU body over one block of threads.
 *
 * Every kernel has a plain nest that takes any block. An optimised build adds a fast nest for each
 * instruction set, for blocks that are dense and distinct. It cuts each row into two margins and an
 * interior, where the compiler is told that a thread's neighbours exist: the body's border tests
 * then fold away, and what would be gathers become plain vector loads. Where the ends of a row
 * would take much of its time, several rows go together as a band.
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

/* Rows are counted along the dimension before the inner one, and planes along the one left. */
#define CTRL_ROW_DIMENSION(inner) (((inner) + 2) % 3)
#define CTRL_PLANE_DIMENSION(inner) (((inner) + 1) % 3)

CTRL_INLINE CtrlIndex ctrl_thread_at(int inner, int64_t plane, int64_t row, int64_t column) {
    const CtrlIndex nested = {plane, row, column};
    const CtrlIndex id = {ctrl_component(nested, 2 - inner),
                          ctrl_component(nested, (3 - inner) % 3),
                          ctrl_component(nested, (4 - inner) % 3)};
    return id;
}

#define CTRL_FOR_ROWS(T, block_, inner_)                      \
    CTRL_FOR(T, plane_, block_, CTRL_PLANE_DIMENSION(inner_)) \
    CTRL_FOR(T, row_, block_, CTRL_ROW_DIMENSION(inner_))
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
          !narrow_ && __builtin_cpu_supports("avx512bw"), __VA_ARGS__)                    \
        macro(avx2, __attribute__((target("avx2,fma"))),                                  \
              __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"), __VA_ARGS__)
#else
#define CTRL_EACH_ISA(macro, ...) macro(native, , true, __VA_ARGS__)
#endif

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

#define CTRL_ASSUME_LAST(index, count)               \
    CTRL_ASSUME_LAST_AS((int)(index), (int)(count)); \
    CTRL_ASSUME_LAST_AS((int64_t)(index), (int64_t)(count))
#define CTRL_ASSUME_LAST_AS(index, count) \
    CTRL_ASSUME(index >= count - 1);      \
    CTRL_ASSUME(index + 1 >= count)

/* A branch around a load stops the vectoriser even if it depends only on the row. So for a body
 * that branches, the first and last rows have no interior, and the others are said to be inside
 * too. */
#define CTRL_BRANCHES(text)                                                                    \
    (CTRL_MENTIONS(text, "if (") || CTRL_MENTIONS(text, "if(") || CTRL_MENTIONS(text, "&&") || \
     CTRL_MENTIONS(text, "||"))

/* How many rows at either end such a body seems to take for the border. */
#define CTRL_ROW_REACH(text)                                                  \
    (1 + ((CTRL_MENTIONS(text, "- 2") || CTRL_MENTIONS(text, "-2")) &&        \
          (CTRL_COMPARES(text, ">=", "2") || CTRL_COMPARES(text, ">", "1") || \
           CTRL_COMPARES(text, "<", "2"))))
#define CTRL_COMPARES(text, sign, number) \
    (CTRL_MENTIONS(text, sign number) || CTRL_MENTIONS(text, sign " " number))

CTRL_INLINE bool ctrl_inside(int64_t index, int64_t count, int reach) {
    return index >= reach && index < count - reach;
}

/* A band has about this many threads, so that its ends are still in the cache after its bulk. */
#define CTRL_BAND_THREADS 4096

/* Keeps the compiler from vectorising the loop that holds it, or making that an inner one. */
#define CTRL_KEEP_SCALAR __asm__("")

CTRL_INLINE int ctrl_band_end(int top, int columns, int64_t block_end, int64_t inside_end) {
    const int64_t full = (int64_t)top + 1 + CTRL_BAND_THREADS / columns;
    const int64_t last = block_end < inside_end ? block_end : inside_end;
    return (int)(full < last ? full : last);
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
        const int64_t rows_ = ctrl_component(count, CTRL_ROW_DIMENSION(inner_));                   \
        void *const data[] = {BOOST_PP_SEQ_FOR_EACH_I(CTRL_CPU_POINTER, ~, parameters) CTRL_NULL}; \
        CtrlArguments_##name arguments = *(const CtrlArguments_##name *)given_;                    \
        ctrl_rebase_##name(&arguments, data);                                                      \
        CtrlArguments_##name tied_ = arguments;                                                    \
        const int first_ = begin > CTRL_MARGIN ? begin : CTRL_MARGIN;                              \
        const int room_ = (end < width_ - CTRL_MARGIN ? end : width_ - CTRL_MARGIN) - first_;      \
        const bool crowded_ = CTRL_CROWDED(text);                                                  \
        const bool masks_ = CTRL_MASKS_##isa && CTRL_CAN_MASK(text) && !crowded_;                  \
        const bool cut_ = !masks_ && ctrl_has_bytes_##name;                                        \
        const int stop_ = first_ + (cut_ ? room_ & -CTRL_RUN : room_);                             \
        const bool fence_rows_ = inner_ > 0 && CTRL_BRANCHES(text);                                \
        const bool fence_planes_ = inner_ > 1 && fence_rows_;                                      \
        const bool is_tied = ctrl_tie_##name(&tied_, text, inner_, width_) &&                      \
                             (!fence_planes_ || ctrl_tie_##name(&tied_, text, 0, count.x)) &&      \
                             (!fence_rows_ || ctrl_tie_##name(&tied_, text, inner_ - 1, rows_));   \
        const bool banded_ = (crowded_ || inner_ == 2) && !ctrl_has_bytes_##name &&                \
                             CTRL_CAN_BAND(CTRL_MASKS_##isa);                                      \
        const int reach_ = CTRL_ROW_REACH(text);                                                   \
        CTRL_FOR_ROWS(int, block_, inner_) {                                                       \
            CTRL_KEEP_SCALAR;                                                                      \
            const bool has_interior = is_tied && first_ < stop_ &&                                 \
                                      (!fence_planes_ || ctrl_inside(plane_, count.x, reach_)) &&  \
                                      (!fence_rows_ || ctrl_inside(row_, rows_, reach_));          \
            if (fence_planes_ && is_tied && !has_interior) {                                       \
                CTRL_CPU_FACE(name, stem, plane_ == 0, 0, row_, (void)0)                           \
                CTRL_CPU_FACE(name, stem, row_ == 0, plane_, 0, (void)0)                           \
                CTRL_CPU_FACE(name, stem, plane_ == count.x - 1, plane_, row_,                     \
                              CTRL_ASSUME_LAST(plane_, count.x))                                   \
                CTRL_CPU_FACE(name, stem, row_ == rows_ - 1, plane_, row_,                         \
                              CTRL_ASSUME_LAST(row_, rows_))                                       \
            }                                                                                      \
            if (!banded_)                                                                          \
                CTRL_CPU_ROW(name, stem, text)                                                     \
            else if (has_interior)                                                                 \
                CTRL_CPU_BAND(name, stem, text, CTRL_MASKS_##isa ? CTRL_RUN : CTRL_RUN / 2)        \
            else                                                                                   \
                CTRL_CPU_COLUMNS(name, stem, begin, end)                                           \
        }                                                                                          \
    }

/* A good part of a volume's rows lie on its faces. Each face has a copy of the body that knows it,
 * and so is usually left with little to do. */
#define CTRL_CPU_FACE(name, stem, is_on_it, plane, row, facts) \
    if (is_on_it) {                                            \
        for (int column_ = begin; column_ < end; column_++) {  \
            CTRL_ASSUME_COLUMN(column_);                       \
            facts;                                             \
            CTRL_CPU_THREAD(name, stem, tied_, plane, row);    \
        }                                                      \
        continue;                                              \
    }

/* One row. Both margins go through one copy of the body, and both runs through another. */
#define CTRL_CPU_ROW(name, stem, text)                                                      \
    for (int from_ = begin, to_ = has_interior ? first_ : end;; from_ = stop_, to_ = end) { \
        CTRL_CPU_COLUMNS(name, stem, from_, to_)                                            \
        if (!has_interior)                                                                  \
            break;                                                                          \
        CTRL_FACTS_BY_ROW;                                                                  \
        const int run_ = masks_ && ctrl_has_bytes_##name ? CTRL_MASKED_BYTES : CTRL_RUN;    \
        const bool aligns_ = masks_ && !ctrl_has_bytes_##name && room_ >= CTRL_LONG_ROW;    \
        const int head_ = aligns_ ? (first_ + run_ - 1) & -run_ : first_;                   \
        const int whole_ = masks_ ? -run_ : cut_ ? -CTRL_LONG_RUN : -1;                     \
        const int bulk_ = stop_ < head_ ? head_ : head_ + ((stop_ - head_) & whole_);       \
        const bool left_ = to_ != end;                                                      \
        if (left_ ? first_ < head_ : bulk_ < stop_) {                                       \
            const int start_ = left_ ? head_ - run_ : bulk_;                                \
            CTRL_CPU_RUN(name, stem, start_, run_, masks_)                                  \
        }                                                                                   \
        if (!left_)                                                                         \
            break;                                                                          \
        CTRL_CPU_BULK(name, stem, text, head_, bulk_)                                       \
    }

/* The band that starts at this row, which it leaves at the band's last. Its bulk goes row by row.
 * Then each strip of what is left, and each single column, goes down all the rows, so that its
 * addresses are set up once. Every column meets its rows in order, as a reduction needs. */
#define CTRL_CPU_BAND(name, stem, text, vector)                                                   \
    {                                                                                             \
        const int top_ = row_;                                                                    \
        const int bottom_ = ctrl_band_end(top_, end - begin,                                      \
                                          ctrl_component(block_.end, CTRL_ROW_DIMENSION(inner_)), \
                                          rows_ - (fence_rows_ ? reach_ : 0));                    \
        const int bulk_ = first_ + (room_ & -(vector));                                           \
        CTRL_FOR_BAND {                                                                           \
            CTRL_FACTS_BY_ROW;                                                                    \
            CTRL_CPU_BULK(name, stem, text, first_, bulk_)                                        \
        }                                                                                         \
        CTRL_CPU_STRIPS(name, stem, vector)                                                       \
        const int done_ = room_ & -CTRL_NARROWEST_STRIP;                                          \
        for (int left_ = end - begin - done_, column_ = first_ + done_; left_ > 0;                \
             left_--, column_++) {                                                                \
            if (column_ == end)                                                                   \
                column_ = begin;                                                                  \
            CTRL_FOR_BAND {                                                                       \
                CTRL_KEEP_SCALAR;                                                                 \
                CTRL_ASSUME_COLUMN(column_);                                                      \
                CTRL_ASSUME_ROW_INSIDE;                                                           \
                CTRL_CPU_THREAD(name, stem, tied_, plane_, row_);                                 \
            }                                                                                     \
        }                                                                                         \
        row_ = bottom_ - 1;                                                                       \
    }
#define CTRL_FOR_BAND for (row_ = top_; row_ < bottom_; row_++)

/* clang leaves a loop shorter than a run scalar if an `int` indexes in it, so it takes one strip
 * under a mask. gcc, whose masks fail there, takes strips of 8 columns and of 4. */
#ifdef __clang__
#define CTRL_CAN_BAND(masks) (masks)
#define CTRL_NARROWEST_STRIP 1
#define CTRL_CPU_STRIPS(name, stem, vector) \
    if (bulk_ < stop_)                      \
    CTRL_CPU_STRIP(name, stem, bulk_, vector, true)
#else
#define CTRL_CAN_BAND(masks) true
#define CTRL_NARROWEST_STRIP 4
#define CTRL_CPU_STRIPS(name, stem, vector)         \
    if ((vector) > 8 && (room_ & 8))                \
        CTRL_CPU_STRIP(name, stem, bulk_, 8, false) \
    if (room_ & 4)                                  \
    CTRL_CPU_STRIP(name, stem, first_ + (room_ & -8), 4, false)
#endif
#define CTRL_CPU_STRIP(name, stem, start, columns, masked) \
    CTRL_FOR_BAND {                                        \
        CTRL_KEEP_SCALAR;                                  \
        CTRL_FACTS_BY_ROW;                                 \
        CTRL_CPU_RUN(name, stem, start, columns, masked)   \
    }

/* The loops over columns of one row. */
#define CTRL_CPU_RUN(name, stem, start, columns, masked)                   \
    CTRL_KEEP_LOOP                                                         \
    for (int step_ = 0; step_ < (columns); step_++) {                      \
        const int column_ = (start) + step_;                               \
        if (!(masked) || (unsigned)(column_ - first_) < (unsigned)room_) { \
            CTRL_CPU_INTERIOR(name, stem);                                 \
        }                                                                  \
    }
#define CTRL_CPU_BULK(name, stem, text, from, to)                           \
    if (ctrl_mode_##name(&tied_, text)) /* NOLINT(bugprone-branch-clone) */ \
        CTRL_CPU_VECTORS(name, stem, from, to)                              \
    else                                                                    \
        CTRL_CPU_VECTORS(name, stem, from, to)
#define CTRL_CPU_VECTORS(name, stem, from, to)            \
    for (int column_ = from; column_ < (to); column_++) { \
        CTRL_CPU_INTERIOR(name, stem);                    \
    }
#define CTRL_CPU_COLUMNS(name, stem, from, to)                \
    for (int column_ = from; column_ < (to); column_++) {     \
        CTRL_ASSUME_COLUMN(column_);                          \
        CTRL_CPU_THREAD(name, stem, arguments, plane_, row_); \
    }

#define CTRL_CPU_INTERIOR(name, stem)                 \
    CTRL_ASSUME_COLUMN(column_);                      \
    CTRL_FACTS_BY_THREAD;                             \
    CTRL_ASSUME_INSIDE(column_, width_, 1);           \
    CTRL_ASSUME_INSIDE(column_, width_, CTRL_MARGIN); \
    CTRL_CPU_THREAD(name, stem, tied_, plane_, row_)
#define CTRL_CPU_THREAD(name, stem, arguments, plane, row)                                        \
    ctrl_call_##name(ctrl_body_##stem, &(arguments), ctrl_thread_at(inner_, plane, row, column_), \
                     count, (int64_t)column_ - begin, true)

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

#define CTRL_CPU_RESTRICT(r, unused, i, parameter) , void *__restrict data##i
#define CTRL_CPU_POINTER(r, unused, i, parameter) data##i,
#define CTRL_CPU_ARGUMENT(r, name, i, parameter) \
    , ctrl_data_##name((const CtrlArguments_##name *)given_, i)

/* A reduction's accumulators lie along the last dimension, so that must be the inner one. Outside
 * a band, a crowded body is faster with narrower vectors, which leave less to scalar code. */
#define CTRL_CPU_DISPATCH(name, stem, parameters, text)                                  \
    if (bounds_->dense && bounds_->distinct &&                                           \
        ctrl_component(bounds_->threads.count, inner_) <= CTRL_MAX_WIDTH &&              \
        (!ctrl_reduces_##name || bounds_->threads.rank == inner_ + 1)) {                 \
        CTRL_UNUSED CtrlArguments_##name trial_ = *(const CtrlArguments_##name *)given_; \
        CTRL_UNUSED const bool narrow_ =                                                 \
            CTRL_CROWDED(text) &&                                                        \
            (ctrl_has_bytes_##name ||                                                    \
             !ctrl_tie_##name(&trial_, text, inner_,                                     \
                              ctrl_component(bounds_->threads.count, inner_)));          \
        CTRL_EACH_ISA(CTRL_CPU_TRY, name, stem, parameters)                              \
    }
#define CTRL_CPU_TRY(isa, attributes, is_present, name, stem, parameters)                          \
    if (is_present) {                                                                              \
        ctrl_##isa##_##stem(given_,                                                                \
                            bounds_ BOOST_PP_SEQ_FOR_EACH_I(CTRL_CPU_ARGUMENT, name, parameters)); \
        return;                                                                                    \
    }

#endif

#endif
