/* rma/regions.c: a sorted array of attached regions, which do not overlap. */
#include "rma/regions.h"

#include "base/error.h"
#include "base/memory.h"
#include "datatype/runs.h"

#include <inttypes.h>
#include <string.h>

typedef struct dn_region {
    uintptr_t start, end;
} region;

/* How many regions start at or before the address. */
static size_t count_up_to(const dn_regions *regions, uintptr_t address)
{
    size_t low = 0, high = regions->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (regions->sorted[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int insert(dn_regions *regions, region added)
{
    size_t place = count_up_to(regions, added.start);
    for (size_t i = place > 0 ? place - 1 : 0; i <= place && i < regions->count; i++) {
        region other = regions->sorted[i];
        if (other.start < added.end && added.start < other.end)
            return dn_error(MPI_ERR_RMA_ATTACH,
                            "the memory overlaps the %" PRIuPTR " bytes attached at %#" PRIxPTR,
                            other.end - other.start, other.start);
    }
    /* An empty region goes before any other of its address, so that it hides none from a search. */
    while (added.start == added.end && place > 0 && regions->sorted[place - 1].start == added.start)
        place--;
    regions->sorted = dn_reallocate(regions->sorted, (regions->count + 1) * sizeof(region));
    memmove(regions->sorted + place + 1, regions->sorted + place,
            (regions->count++ - place) * sizeof(region));
    regions->sorted[place] = added;
    return MPI_SUCCESS;
}

int dn_regions_add(dn_regions *regions, const void *base, dn_count size)
{
    dn_lock_acquire(&regions->lock);
    int error = insert(regions, (region){(uintptr_t)base, (uintptr_t)base + (uintptr_t)size});
    dn_lock_release(&regions->lock);
    return error;
}

int dn_regions_remove(dn_regions *regions, const void *base)
{
    dn_lock_acquire(&regions->lock);
    size_t next = count_up_to(regions, (uintptr_t)base);
    bool found = next > 0 && regions->sorted[next - 1].start == (uintptr_t)base;
    if (found)
        memmove(regions->sorted + next - 1, regions->sorted + next,
                (regions->count-- - next) * sizeof(region));
    dn_lock_release(&regions->lock);
    return found ? MPI_SUCCESS : dn_error(MPI_ERR_RMA_ATTACH, "no memory is attached at %p", base);
}

/* A run may go on through regions that touch. */
static bool holds_run(const dn_regions *regions, const void *base, dn_run run)
{
    uintptr_t at = (uintptr_t)dn_displace(base, run.displacement), end;
    if (__builtin_add_overflow(at, run.length, &end))
        return false;
    while (at < end) {
        size_t next = count_up_to(regions, at);
        if (next == 0 || regions->sorted[next - 1].end <= at)
            return false;
        at = regions->sorted[next - 1].end;
    }
    return true;
}

static bool holds_each_run(const dn_regions *regions, const dn_buffer *buffer, size_t first, size_t bytes)
{
    dn_runs runs;
    dn_runs_start(&runs, buffer->type, (dn_count)first, (dn_count)bytes);
    for (dn_run run; dn_runs_next(&runs, &run);)
        if (!holds_run(regions, buffer->base, run))
            return false;
    return true;
}

bool dn_regions_hold(dn_regions *regions, const dn_buffer *buffer, size_t first, size_t bytes)
{
    dn_count low, high, span;
    if (!dn_type_span(buffer->type, buffer->count, &low, &high) || __builtin_sub_overflow(high, low, &span))
        return false;
    dn_lock_acquire(&regions->lock);
    bool held = holds_run(regions, buffer->base, (dn_run){low, span}) ||
                holds_each_run(regions, buffer, first, bytes);
    dn_lock_release(&regions->lock);
    return held;
}
