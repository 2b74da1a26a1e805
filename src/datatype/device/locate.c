/* datatype/device/locate.c: finding out on which device a buffer lies. */
#include "datatype/device/device.h"
#include "datatype/runs.h"

/* A driver reserves addresses in aligned steps of at least this size, so a step is all host or all device. */
#define GRANULE (64 * DN_KiB)

/* The first device that a run lies on. */
static dn_device *search_runs(const void *base, const dn_type *type)
{
    dn_runs runs;
    uintptr_t last_asked = UINTPTR_MAX;
    dn_runs_start(&runs, type, 0, type->size);
    for (dn_run run; dn_runs_next(&runs, &run);) {
        const char *start = dn_displace(base, run.displacement);
        dn_device *device = (uintptr_t)start / GRANULE == last_asked ? NULL : dn_allocation_at(start).device;
        if (device)
            return device;
        last_asked = (uintptr_t)start / GRANULE;
    }
    return NULL;
}

dn_device *dn_buffer_locate(const void *base, dn_count count, const dn_type *type)
{
    enum { SPAN_OF_SEVERAL_ARRAYS = 1 << 30 };
    if (!type || count == 0 || type->size == 0)
        return NULL;
    const char *first = dn_displace(base, type->true_lower_bound);
    dn_device *device = dn_allocation_at(first).device;
    if (!device && !type->contiguous)
        device = dn_allocation_at(dn_displace(first, type->true_extent - 1)).device;
    if (!device && !type->contiguous && (base == MPI_BOTTOM || type->true_extent >= SPAN_OF_SEVERAL_ARRAYS))
        device = search_runs(base, type);
    if (device)
        dn_device_await_program(device);
    return device;
}

bool dn_buffer_is_all_on_device(const dn_buffer *buffer, size_t offset, size_t bytes)
{
    dn_count low, high;
    if (!dn_type_span(buffer->type, buffer->count, &low, &high))
        return false;
    dn_allocation_facts allocation = dn_allocation_at(dn_displace(buffer->base, low));
    if (dn_allocation_holds(&allocation, dn_displace(buffer->base, low), (size_t)(high - low)))
        return allocation.device == buffer->device;

    dn_runs runs;
    dn_runs_start(&runs, buffer->type, (dn_count)offset, (dn_count)bytes);
    for (dn_run run; dn_runs_next(&runs, &run);) {
        const char *start = dn_displace(buffer->base, run.displacement);
        if (!dn_allocation_holds(&allocation, start, 1))
            allocation = dn_allocation_at(start);
        if (allocation.device != buffer->device)
            return false;
    }
    return true;
}
