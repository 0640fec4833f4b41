/* The loop nest that runs a GENERIC or CPU body over one block of threads.
 *
 * Every kernel has a plain nest that takes any block. An optimised build adds a fast nest for each
 * instruction set, for blocks that are dense and distinct. It cuts each row into two margins and an
 * interior, where the compiler is told that a thread's neighbours exist: the body's border tests
 * then fold away, and what would be gathers become plain vector loads.
 *
 * The macros' locals end in an underscore, since they expand after the user's `#define width`. */
#ifndef CTRL_DETAIL_CPU_LOOP_H
#define CTRL_DETAIL_CPU_LOOP_H

#include <ctrl/detail/cpu_guesses.h>

#include <boost/preprocessor/seq/for_each_i.hpp>

#define CTRL_CPU_BODY CTRL_INLINE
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
#define CTRL_CPU_REDUCES(unused, role, type, name) +(CTRL_ROLE_##role >= CTRL_ROLE_REDUCE_SUM)
#define CTRL_CPU_BIND(unused, role, type, name) \
    CTRL_BY_ROLE(role, BOOST_PP_EAT, CTRL_CPU_BIND_TILE)(role, name)
#define CTRL_CPU_BIND_TILE(role, name)            \
    if (ctrl_dense)                               \
        (name).view.stride[3] = 1;                \
    if (CTRL_ROLE_##role >= CTRL_ROLE_REDUCE_SUM) \
        (name).data += ctrl_slot;

/* In the definition: ctrl_run_NAME_KIND. */
#define CTRL_CPU_LOOPS(name, kind, parameters, body)                                \
    enum { ctrl_portable_##name##_##kind = CTRL_KIND_##kind == CTRL_KIND_GENERIC }; \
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

#include <ctrl/detail/cpu_arguments.h>
#include <ctrl/detail/cpu_rows.h>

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

#define CTRL_MASKS_avx512 true
#define CTRL_MASKS_avx2 false
#ifdef __AVX512BW__
#define CTRL_MASKS_native true
#else
#define CTRL_MASKS_native false
#endif

CTRL_INLINE bool ctrl_inside(int64_t index, int64_t count, int reach) {
    return index >= reach && index < count - reach;
}

/* The identity on the columns of a fast nest, in a form that tells the compiler their range. */
CTRL_INLINE int ctrl_column(CtrlIndex index, int inner) {
    const uint64_t column = (uint64_t)ctrl_component(index, inner);
    return (int)(column < CTRL_MAX_WIDTH ? column : CTRL_MAX_WIDTH);
}

/* Defines harmless_: the compiler has proved that a thread, which never runs, leaves a byte that
 * could be any as it was. So the body calls nothing that has an effect, such as printf. It may
 * still change a variable whose address is never taken, which the reference forbids a GENERIC body.
 */
#define CTRL_CPU_FIND_EFFECTS(name, stem)                                             \
    const char before_ = *(const char *)given_;                                       \
    if (lapped_ && block_.threads.rank < 0)                                           \
        ctrl_call_##name(ctrl_body_##stem, &arguments, block_.begin, count, 0, true); \
    const int changed_ = *(const char *)given_ ^ before_;                             \
    const bool harmless_ = __builtin_constant_p(changed_);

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
        const bool crowded_ = CTRL_CROWDED(text);                                                  \
        const bool masks_ = CTRL_MASKS_##isa && CTRL_CAN_MASK(text) && !crowded_;                  \
        const bool lapped_ =                                                                       \
            !masks_ && ctrl_portable_##stem && !CTRL_COUNTS(text) && ctrl_overwrites_##name(text); \
        const int margin_ = lapped_ && CTRL_STAYS_NEAR(text) ? 1 : CTRL_MARGIN;                    \
        const int first_ = begin > margin_ ? begin : margin_;                                      \
        const int room_ = (end < width_ - margin_ ? end : width_ - margin_) - first_;              \
        const bool cut_ = !masks_ && !lapped_ && ctrl_has_bytes_##name;                            \
        const int stop_ = first_ + (cut_ ? room_ & -CTRL_RUN : room_);                             \
        const bool fence_rows_ = inner_ > 0;                                                       \
        const bool fence_planes_ = inner_ > 1;                                                     \
        const bool is_tied = ctrl_tie_##name(&tied_, text, inner_, width_) &&                      \
                             (!fence_planes_ || ctrl_tie_##name(&tied_, text, 0, count.x)) &&      \
                             (!fence_rows_ || ctrl_tie_##name(&tied_, text, inner_ - 1, rows_));   \
        const bool banded_ = (crowded_ || inner_ == 2) && !ctrl_has_bytes_##name &&                \
                             CTRL_CAN_BAND(CTRL_MASKS_##isa);                                      \
        const int reach_ = CTRL_ROW_REACH(text);                                                   \
        CTRL_CPU_FIND_EFFECTS(name, stem)                                                          \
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
            const int vector_ = CTRL_MASKS_##isa ? CTRL_RUN : CTRL_RUN / 2;                        \
            if (!lapped_ && !banded_)                                                              \
                CTRL_CPU_ROW(name, stem, text)                                                     \
            else if (!has_interior)                                                                \
                CTRL_CPU_COLUMNS(name, stem, begin, end)                                           \
            else if (lapped_)                                                                      \
                CTRL_CPU_LAPPED_ROW(name, stem, text,                                              \
                                    ctrl_has_bytes_##name ? CTRL_LONG_RUN : vector_)               \
            else                                                                                   \
                CTRL_CPU_BAND(name, stem, text, vector_)                                           \
        }                                                                                          \
    }

#define CTRL_CPU_RESTRICT(r, unused, i, parameter) , void *__restrict data##i
#define CTRL_CPU_POINTER(r, unused, i, parameter) data##i,
#define CTRL_CPU_ARGUMENT(r, name, i, parameter) \
    , ctrl_data_##name((const CtrlArguments_##name *)given_, i)

/* A reduction's accumulators lie along the last dimension, so that must be the inner one. With no
 * interior, a crowded body is faster with narrower vectors, which leave less to scalar code. */
#define CTRL_CPU_DISPATCH(name, stem, parameters, text)                                  \
    if (bounds_->dense && bounds_->distinct &&                                           \
        ctrl_component(bounds_->threads.count, inner_) <= CTRL_MAX_WIDTH &&              \
        (ctrl_reduces_##name == 0 || bounds_->threads.rank == inner_ + 1)) {             \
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
