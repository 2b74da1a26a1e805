/* datatype/strided.c: copies evenly spaced runs, with a loop of fixed moves for each class of size. */
#include "datatype/strided.h"

#include "datatype/buffer.h"

/* A run of exactly `width` bytes, or one of up to twice that, as two moves that overlap. */
DN_INLINE void copy_run(char *to, const char *from, size_t size, size_t width, bool exact)
{
    memcpy(to, from, width);
    if (!exact)
        memcpy(to + size - width, from + size - width, width);
}

/* Unrolled by hand, since GCC forgets the pragma when it optimises at link time. */
DN_INLINE void copy_runs(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride, size_t size,
                         size_t count, size_t width, bool exact)
{
    enum { RUNS_AHEAD = 128 };
    for (; count >= 4; count -= 4) {
        __builtin_prefetch(dn_displace(from, RUNS_AHEAD * from_stride));
        __builtin_prefetch(dn_displace(to, RUNS_AHEAD * to_stride), 1);
        copy_run(to, from, size, width, exact);
        copy_run(dn_displace(to, to_stride), dn_displace(from, from_stride), size, width, exact);
        copy_run(dn_displace(to, 2 * to_stride), dn_displace(from, 2 * from_stride), size, width, exact);
        copy_run(dn_displace(to, 3 * to_stride), dn_displace(from, 3 * from_stride), size, width, exact);
        to = dn_displace(to, 4 * to_stride);
        from = dn_displace(from, 4 * from_stride);
    }
    for (; count > 0; count--) {
        copy_run(to, from, size, width, exact);
        to = dn_displace(to, to_stride);
        from = dn_displace(from, from_stride);
    }
}

void dn_copy_strided(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride, size_t size,
                     size_t count)
{
#define RUNS(width, exact) copy_runs(to, to_stride, from, from_stride, size, count, width, exact)
    switch (size) {
    case 1:
        RUNS(1, true);
        break;
    case 2:
        RUNS(2, true);
        break;
    case 3:
        RUNS(2, false);
        break;
    case 4:
        RUNS(4, true);
        break;
    case 5 ... 7:
        RUNS(4, false);
        break;
    case 8:
        RUNS(8, true);
        break;
    case 9 ... 15:
        RUNS(8, false);
        break;
    case 16:
        RUNS(16, true);
        break;
    case 17 ... 32:
        RUNS(16, false);
        break;
    case 33 ... 64:
        RUNS(32, false);
        break;
    default:
        for (size_t i = 0; i < count; i++)
            dn_copy(to + (ptrdiff_t)i * to_stride, from + (ptrdiff_t)i * from_stride, size);
    }
}
