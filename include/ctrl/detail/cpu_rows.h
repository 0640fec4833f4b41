/* The ways in which a fast nest of cpu_loop.h runs its rows. They use that nest's locals. */
#ifndef CTRL_DETAIL_CPU_ROWS_H
#define CTRL_DETAIL_CPU_ROWS_H

#include <ctrl/detail/cpu_facts.h>
#include <ctrl/detail/cpu_guesses.h>

/* Threads this near an end of their row are not in its interior. */
#define CTRL_MARGIN 2

/* An interior is a bulk of whole vectors, and at either end at most one run, vectorised apart.
 *
 * With masks a run is a vector whose spare lanes are off. A vector across two cache lines costs
 * twice, so the bulk of a long row starts at an aligned column; not over bytes, whose runs are
 * dear.
 *
 * Without masks the compiler's remainder loops serve, except over bytes, where they leave up to
 * CTRL_LONG_RUN - 1 threads to scalar code. There the interior ends in a whole run, or in none.
 *
 * Where the ends of a row would take much of its time, several rows go together as a band. A body
 * whose threads may run twice needs neither runs nor bands: its ends are laps. */
#define CTRL_RUN 16
#define CTRL_LONG_RUN 32
#define CTRL_MASKED_BYTES 64
#define CTRL_LONG_ROW 256
#define CTRL_KEEP_LOOP _Pragma("GCC unroll 1")

/* A band has about this many threads, so that its ends are still in the cache after its bulk. */
#define CTRL_BAND_THREADS 4096

/* Keeps the compiler from vectorising the loop that holds it, or making that an inner one. */
#define CTRL_KEEP_SCALAR __asm__("")

CTRL_INLINE int ctrl_band_end(int top, int columns, int64_t block_end, int64_t inside_end) {
    const int64_t full = (int64_t)top + 1 + CTRL_BAND_THREADS / columns;
    const int64_t last = block_end < inside_end ? block_end : inside_end;
    return (int)(full < last ? full : last);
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

/* One row of a body whose threads may run twice. What is left at an end of the bulk is one whole
 * vector, a lap, that shares columns with the bulk. A body that has other effects, and a short row,
 * which might not be vectorised at all, leave that to the compiler's remainder loops. For a crowded
 * body, aligning the bulk is not worth a second lap. */
#define CTRL_CPU_LAPPED_ROW(name, stem, text, vector)                                        \
    {                                                                                        \
        const int lap_ = vector;                                                             \
        const bool laps_ = harmless_ && room_ >= CTRL_LONG_RUN;                              \
        const bool aligns_ = laps_ && !crowded_ && room_ >= 2 * lap_ &&                      \
                             (width_ % lap_ == 0 || room_ >= CTRL_LONG_ROW);                 \
        const int head_ = aligns_ ? (first_ + lap_ - 1) & -lap_ : first_;                    \
        const int bulk_ = laps_ ? head_ + ((stop_ - head_) & -lap_) : stop_;                 \
        CTRL_ASSUME_ROW_INSIDE;                                                              \
        for (int column_ = 0; column_ < margin_; column_++)                                  \
            if (column_ >= begin) {                                                          \
                CTRL_ASSUME(width_ > 2 * margin_);                                           \
                CTRL_CPU_THREAD(name, stem, tied_, plane_, row_);                            \
            }                                                                                \
        if (first_ < head_)                                                                  \
            CTRL_CPU_LAP(name, stem, first_, head_)                                          \
        CTRL_CPU_BULK(name, stem, text, head_, bulk_)                                        \
        if (bulk_ < stop_)                                                                   \
            CTRL_CPU_LAP(name, stem, stop_ - lap_, bulk_ - lap_)                             \
        for (int left_ = margin_, column_ = width_ - margin_; left_ > 0; left_--, column_++) \
            if (column_ < end) {                                                             \
                CTRL_ASSUME_COLUMN(column_);                                                 \
                CTRL_ASSUME(column_ > margin_);                                              \
                if (left_ == 1) {                                                            \
                    CTRL_ASSUME_LAST(column_, width_);                                       \
                }                                                                            \
                CTRL_CPU_THREAD(name, stem, tied_, plane_, row_);                            \
            }                                                                                \
    }

/* The bulk's vector at `shared` gets its accumulators back, so that no thread counts twice. */
#define CTRL_CPU_LAP(name, stem, start, shared)                       \
    {                                                                 \
        CtrlKept kept_[ctrl_reduces_##name + 1];                      \
        ctrl_keep_##name(&tied_, (shared)-begin, lap_, kept_, false); \
        CTRL_CPU_RUN(name, stem, start, lap_, false)                  \
        ctrl_keep_##name(&tied_, (shared)-begin, lap_, kept_, true);  \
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

#define CTRL_CPU_INTERIOR(name, stem)             \
    CTRL_ASSUME_COLUMN(column_);                  \
    CTRL_FACTS_BY_THREAD;                         \
    CTRL_ASSUME_INSIDE(column_, width_, 1);       \
    CTRL_ASSUME_INSIDE(column_, width_, margin_); \
    CTRL_CPU_THREAD(name, stem, tied_, plane_, row_)
#define CTRL_CPU_THREAD(name, stem, arguments, plane, row)                                        \
    ctrl_call_##name(ctrl_body_##stem, &(arguments), ctrl_thread_at(inner_, plane, row, column_), \
                     count, (int64_t)column_ - begin, true)

#endif
