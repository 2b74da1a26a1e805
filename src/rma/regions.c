/* rma/regions.c: attached regions, which do not overlap, in the C library's balanced tree. */
#include "rma/regions.h"

#include "base/error.h"
#include "base/memory.h"
#include "datatype/runs.h"

#include <inttypes.h>
#include <search.h>

typedef struct {
    uintptr_t start, end;
    size_t attachments; /* more than 1 only if it is empty */
} attached_region;

/* Ranges that overlap are equal. An empty one comes before any other that starts at its address. */
static int compare(const void *left, const void *right)
{
    const attached_region *first = left, *second = right;
    return (second->end <= first->start) - (first->end <= second->start);
}

static attached_region *find(const dn_regions *regions, uintptr_t start, uintptr_t end)
{
    attached_region **found = tfind(&(attached_region){.start = start, .end = end}, &regions->tree, compare);
    return found ? *found : NULL;
}

static attached_region *find_around(const dn_regions *regions, uintptr_t address)
{
    return address < UINTPTR_MAX ? find(regions, address, address + 1) : NULL;
}

static int insert(dn_regions *regions, uintptr_t start, uintptr_t end)
{
    attached_region *region = find(regions, start, end);
    if (region && (start < end || region->start < region->end))
        return dn_error(MPI_ERR_RMA_ATTACH,
                        "the memory overlaps the %" PRIuPTR " bytes attached at %#" PRIxPTR,
                        region->end - region->start, region->start);
    if (!region) {
        region = dn_duplicate(&(attached_region){.start = start, .end = end}, sizeof *region);
        if (!tsearch(region, &regions->tree, compare)) {
            free(region);
            return dn_error(MPI_ERR_RMA_ATTACH, "no memory is left to record the region");
        }
    }
    region->attachments++;
    return MPI_SUCCESS;
}

int dn_regions_add(dn_regions *regions, const void *base, dn_count size)
{
    uintptr_t start = (uintptr_t)base, end;
    if (__builtin_add_overflow(start, size, &end))
        return dn_error(MPI_ERR_RMA_ATTACH, "the memory at %p goes past the last address", base);
    dn_lock_acquire(&regions->lock);
    int error = insert(regions, start, end);
    dn_lock_release(&regions->lock);
    return error;
}

int dn_regions_remove(dn_regions *regions, const void *base)
{
    uintptr_t start = (uintptr_t)base;
    dn_lock_acquire(&regions->lock);
    attached_region *region = find_around(regions, start);
    if (!region)
        region = find(regions, start, start);
    bool is_found = region && region->start == start;
    if (is_found && --region->attachments == 0) {
        tdelete(region, &regions->tree, compare);
        free(region);
    }
    dn_lock_release(&regions->lock);
    return is_found ? MPI_SUCCESS : dn_error(MPI_ERR_RMA_ATTACH, "no memory is attached at %p", base);
}

void dn_regions_clear(dn_regions *regions)
{
    tdestroy(regions->tree, free);
    regions->tree = NULL;
}

/* It may go on through regions that touch, if `may_cross`. */
static bool holds_run(const dn_regions *regions, const void *base, dn_run run, bool may_cross)
{
    uintptr_t at = (uintptr_t)dn_displace(base, run.displacement), end;
    if (__builtin_add_overflow(at, run.length, &end))
        return false;
    for (const attached_region *region; at < end; at = region->end)
        if (!(region = find_around(regions, at)) || (!may_cross && region->end < end))
            return false;
    return true;
}

static bool holds_each_run(const dn_regions *regions, const dn_buffer *buffer, size_t first, size_t bytes)
{
    dn_runs runs;
    dn_runs_start(&runs, buffer->type, (dn_count)first, (dn_count)bytes);
    for (dn_run run; dn_runs_next(&runs, &run);)
        if (!holds_run(regions, buffer->base, run, true))
            return false;
    return true;
}

bool dn_regions_hold(dn_regions *regions, const dn_buffer *buffer, size_t first, size_t bytes)
{
    dn_count low, high, span;
    if (!dn_type_span(buffer->type, buffer->count, &low, &high) || __builtin_sub_overflow(high, low, &span))
        return false;
    dn_lock_acquire(&regions->lock);
    /* Crossing the regions of the whole span, for each piece of an access, would be quadratic. */
    bool held = holds_run(regions, buffer->base, (dn_run){low, span}, false) ||
                holds_each_run(regions, buffer, first, bytes);
    dn_lock_release(&regions->lock);
    return held;
}
