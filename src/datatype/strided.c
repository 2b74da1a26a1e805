/* datatype/strided.c: copies evenly spaced runs, with a loop of fixed moves for each class of size. */
#include "datatype/strided.h"

#include "datatype/buffer.h"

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

typedef enum { EXACT, UP_TO_TWICE, ANY_MULTIPLE } fit;

/* A run of at least `width` bytes, in moves of that width. The last may overlap the one before. */
DN_INLINE void copy_run(char *to, const char *from, size_t size, size_t width, fit fit)
{
    memcpy(to, from, width);
    for (size_t done = width; fit == ANY_MULTIPLE && done + width < size; done += width) {
        memcpy(to + done, from + done, width);
        __asm__ volatile("" ::: "memory"); /* or the compiler turns the loop into a call */
    }
    if (fit != EXACT)
        memcpy(to + size - width, from + size - width, width);
}

typedef struct {
    char *start;
    ptrdiff_t stride;
    ptrdiff_t ahead; /* from a run to one that is worth fetching now */
} row;

/* Unrolled by hand, since GCC forgets the pragma when it optimises at link time. */
DN_INLINE void copy_runs(row to, row from, size_t size, size_t count, size_t width, fit fit)
{
#define RUN(i) \
    copy_run(dn_displace(to.start, i *to.stride), dn_displace(from.start, i *from.stride), size, width, fit)
    for (; count >= 4; count -= 4) {
        __builtin_prefetch(dn_displace(from.start, from.ahead));
        __builtin_prefetch(dn_displace(to.start, to.ahead), 1);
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

DN_INLINE void copy_row(row to, row from, size_t size, size_t count)
{
#define RUNS(width, fit) copy_runs(to, from, size, count, width, fit)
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
        for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
            dn_copy(to.start + i * to.stride, from.start + i * from.stride, size);
    }
}

void dn_copy_strided(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride, size_t size,
                     size_t count)
{
    copy_row((row){to, to_stride, RUNS_AHEAD * to_stride},
             (row){(char *)from, from_stride, RUNS_AHEAD * from_stride}, size, count);
}

static row row_of(dn_grid grid, size_t index, size_t first)
{
    return (row){dn_displace(grid.start, (ptrdiff_t)index * grid.row_stride + (ptrdiff_t)first * grid.stride),
                 grid.stride, ROWS_AHEAD * grid.row_stride};
}

void dn_copy_grid(dn_grid to, dn_grid from, size_t size, size_t count, size_t rows)
{
    for (size_t first = 0; first < count; first += STRIP_RUNS)
        for (size_t i = 0; i < rows; i++)
            copy_row(row_of(to, i, first), row_of(from, i, first), size, dn_min(count - first, STRIP_RUNS));
}
