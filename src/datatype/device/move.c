/* datatype/device/move.c: which way a device's bytes take. */
#include "datatype/device/device.h"
#include "datatype/runs.h"
#include "memory/device/pool.h"

enum {
    /* Queueing a copy takes 1.7 microseconds on an H100, and running a kernel 9. */
    MOST_RUNS_BY_COPIES = 8,
    /* Two scattered buffers on one device are copied through this much of its memory. */
    RELAY_BYTES = 16 * DN_MiB,
};

static void move_run(dn_device *device, char *memory, char *packed, size_t bytes, bool packing)
{
    dn_device_copy(device, packing ? packed : memory, packing ? memory : packed, bytes);
}

static void move(const dn_buffer *buffer, size_t offset, char *packed, size_t bytes, bool packing)
{
    if (dn_buffer_is_contiguous(buffer)) {
        move_run(buffer->device, dn_buffer_start(buffer) + offset, packed, bytes, packing);
        return;
    }
    if ((dn_count)bytes > MOST_RUNS_BY_COPIES * dn_runs_mean_length(buffer->type) &&
        dn_buffer_is_all_on_device(buffer, offset, bytes) &&
        dn_layout_kernel_launch(buffer, offset, packed, bytes, packing))
        return;
    dn_runs runs;
    dn_runs_start(&runs, buffer->type, (dn_count)offset, (dn_count)bytes);
    for (dn_run run; dn_runs_next(&runs, &run); packed += run.length)
        move_run(buffer->device, dn_displace(buffer->base, run.displacement), packed, (size_t)run.length,
                 packing);
}

void dn_device_pack(const dn_buffer *from, size_t offset, void *packed, size_t bytes)
{
    move(from, offset, packed, bytes, true);
}

void dn_device_unpack(const dn_buffer *to, size_t offset, const void *packed, size_t bytes)
{
    move(to, offset, (char *)packed, bytes, false);
}

static bool is_pinned(const char *start, size_t bytes)
{
    dn_allocation_facts allocation = dn_allocation_at(start);
    return allocation.kind == DN_PINNED_MEMORY && dn_allocation_holds(&allocation, start, bytes);
}

/* Whether work on a device's buffer can take the other one as its packed form. A copy reaches any device's
 * memory and all pinned memory, but a kernel may not. */
static bool can_use_directly(const dn_buffer *buffer, const dn_buffer *other, size_t offset, size_t bytes)
{
    if (!buffer->device || !dn_buffer_is_contiguous(other))
        return false;
    if (other->device == buffer->device)
        return true;
    return dn_buffer_is_contiguous(buffer) &&
           (other->device || is_pinned(dn_buffer_start(other) + offset, bytes));
}

static bool relay_on_device(const dn_buffer *to, size_t to_offset, const dn_buffer *from, size_t from_offset,
                            size_t bytes)
{
    dn_device_block *relay = dn_device_block_take(to->device, DN_DEVICE_MEMORY, dn_min(bytes, RELAY_BYTES));
    if (!relay)
        return false;
    for (size_t done = 0, size; done < bytes; done += size) {
        size = dn_min(bytes - done, relay->size);
        dn_device_pack(from, from_offset + done, relay->start, size);
        dn_device_unpack(to, to_offset + done, relay->start, size);
    }
    dn_device_finish(to->device);
    dn_device_block_give(relay);
    return true;
}

static void read_staged(const dn_buffer *to, size_t to_offset, const dn_buffer *from, size_t from_offset,
                        size_t bytes)
{
    dn_staging *staging = dn_staging_open(from, from_offset + bytes);
    for (size_t done = 0; done < bytes;) {
        dn_buffer piece = dn_staging_read(staging, from_offset + done, bytes - done);
        dn_buffer_copy_at(to, to_offset + done, &piece, 0, (size_t)piece.count);
        done += (size_t)piece.count;
    }
    dn_staging_close(staging);
}

void dn_device_buffer_copy(const dn_buffer *to, size_t to_offset, const dn_buffer *from, size_t from_offset,
                           size_t bytes)
{
    if (can_use_directly(to, from, from_offset, bytes)) {
        dn_device_unpack(to, to_offset, dn_buffer_start(from) + from_offset, bytes);
        dn_device_finish(to->device);
    } else if (can_use_directly(from, to, to_offset, bytes)) {
        dn_device_pack(from, from_offset, dn_buffer_start(to) + to_offset, bytes);
        dn_device_finish(from->device);
    } else if (!from->device) {
        dn_staging *staging = dn_staging_open(to, to_offset + bytes);
        dn_staging_write(staging, to_offset, from, from_offset, bytes);
        dn_staging_close(staging);
    } else if (to->device != from->device || !relay_on_device(to, to_offset, from, from_offset, bytes)) {
        read_staged(to, to_offset, from, from_offset, bytes);
    }
}
