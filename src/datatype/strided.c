/* datatype/strided.c: copies evenly spaced runs, with a loop of fixed moves for each class of size. */
#include "datatype/strided.h"

#include "datatype/buffer.h"

#include <stdlib.h>

enum {
    /* How far the prefetches lead. Without them, the face of a cube takes half as long again. */
    RUNS_AHEAD = 128,
    ROWS_AHEAD = 8,
    /* A grid goes in strips of this width. A matrix of 512 by 512 doubles is transposed in 2,000 microseconds
     * by single columns, in 140 to 210 by 8, in 110 by 16 and in 130 by 32. */
    STRIP_RUNS = 16,
    /* Runs of 128 bytes take less time without a call for each. */
    LONGEST_INLINE_RUN = 256,
};

typedef enum { EXACT, UP_TO_TWICE, ANY_MULTIPLE, BY_CALL } fit;

/* A run of at least `width` bytes, in moves of that width. The last may overlap the one before. */
DN_INLINE void copy_run(char *to, const char *from, size_t size, size_t width, fit fit)
{
    if (fit == BY_CALL) {
        dn_copy(to, from, size);
        return;
    }
    memcpy(to, from, width);
    for (size_t done = width; fit == ANY_MULTIPLE && done + width < size; done += width) {
        memcpy(to + done, from + done, width);
        __asm__ volatile("" ::: "memory"); /* or the compiler turns the loop into a call */
    }
    if (fit != EXACT)
        memcpy(to + size - width, from + size - width, width);
}

/* Unrolled by hand, since GCC forgets the pragma when it optimises at link time. */
DN_INLINE void copy_row(dn_grid to, dn_grid from, size_t size, size_t count, size_t width, fit fit,
                        bool is_long)
{
#define RUN(i)                                                                                              \
    copy_run(dn_displace(to.start, to.stride *(i)), dn_displace(from.start, from.stride *(i)), size, width, \
             fit)
    for (; count >= 4; count -= 4) {
        if (is_long) {
            __builtin_prefetch(dn_displace(from.start, RUNS_AHEAD * from.stride));
            __builtin_prefetch(dn_displace(to.start, RUNS_AHEAD * to.stride), 1);
        }
        RUN(0);
        RUN(1);
        RUN(2);
        RUN(3);
        to.start = dn_displace(to.start, 4 * to.stride);
        from.start = dn_displace(from.start, 4 * from.stride);
    }
    for (; count > 0; count--) {
        RUN(0);
        to.start = dn_displace(to.start, to.stride);
        from.start = dn_displace(from.start, from.stride);
    }
}

/* One long row, or else the short rows of a strip. */
DN_INLINE void copy_rows(dn_grid to, dn_grid from, size_t size, size_t count, size_t rows, size_t width,
                         fit fit, bool is_long)
{
    for (; rows > 0; rows--) {
        if (!is_long) {
            const char *ahead = dn_displace(to.start, ROWS_AHEAD * to.row_stride);
            __builtin_prefetch(ahead, 1);
            __builtin_prefetch(dn_displace(ahead, (ptrdiff_t)(count / 2) * to.stride), 1);
            __builtin_prefetch(dn_displace(ahead, (ptrdiff_t)(count - 1) * to.stride), 1);
        }
        copy_row(to, from, size, count, width, fit, is_long);
        to.start = dn_displace(to.start, to.row_stride);
        from.start = dn_displace(from.start, from.row_stride);
    }
}

DN_INLINE void copy_by_size(dn_grid to, dn_grid from, size_t size, size_t count, size_t rows, bool is_long)
{
#define RUNS(width, fit) copy_rows(to, from, size, count, rows, width, fit, is_long)
    switch (size) {
    case 1:
        RUNS(1, EXACT);
        break;
    case 2:
        RUNS(2, EXACT);
        break;
    case 3:
        RUNS(2, UP_TO_TWICE);
        break;
    case 4:
        RUNS(4, EXACT);
        break;
    case 5 ... 7:
        RUNS(4, UP_TO_TWICE);
        break;
    case 8:
        RUNS(8, EXACT);
        break;
    case 9 ... 15:
        RUNS(8, UP_TO_TWICE);
        break;
    case 16:
        RUNS(16, EXACT);
        break;
    case 17 ... 32:
        RUNS(16, UP_TO_TWICE);
        break;
    case 33 ... 63:
        RUNS(32, UP_TO_TWICE);
        break;
    case 64:
        RUNS(64, EXACT);
        break;
    case 65 ... LONGEST_INLINE_RUN:
        RUNS(64, ANY_MULTIPLE);
        break;
    default:
        RUNS(0, BY_CALL);
    }
}

void dn_copy_strided(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride, size_t size,
                     size_t count)
{
    copy_by_size((dn_grid){to, to_stride}, (dn_grid){(char *)from, from_stride}, size, count, 1, true);
}

static dn_grid transposed(dn_grid grid)
{
    return (dn_grid){grid.start, grid.row_stride, grid.stride};
}

static void copy_strips(dn_grid to, dn_grid from, size_t size, size_t count, size_t rows)
{
    for (size_t first = 0; first < count; first += STRIP_RUNS) {
        copy_by_size(to, from, size, dn_min(count - first, STRIP_RUNS), rows, false);
        to.start = dn_displace(to.start, STRIP_RUNS * to.stride);
        from.start = dn_displace(from.start, STRIP_RUNS * from.stride);
    }
}

/* Stores that lie far apart cost more than such loads, so it goes along the target. */
void dn_copy_grid(dn_grid to, dn_grid from, size_t size, size_t count, size_t rows)
{
    if (labs(to.stride) <= labs(to.row_stride))
        copy_strips(to, from, size, count, rows);
    else
        copy_strips(transposed(to), transposed(from), size, rows, count);
}
