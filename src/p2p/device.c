/* p2p/device.c: a rendezvous whose buffer is on a device.
 *
 * Within a node, the sender exports its packed bytes, and a receiver on a device copies them from there.
 * Otherwise they travel in packets as ever, and each side that is on a device has a staging. */
#include "datatype/device/device.h"

#include "memory/device/pool.h"
#include "memory/device/sharing.h"
#include "p2p/protocol.h"

/* A copy from another process's device that has been queued. */
typedef struct {
    dn_progress_hook hook;
    dn_vci *vci;
    dn_request *receive; /* under the VCI's lock; NULL once that has been given up */
    dn_import *import;
    dn_marker *done;
} reading;

typedef struct dn_device_transfer {
    dn_staging *staging;
    dn_device_block *exported_copy;
    reading *reading;
} transfer;

void dn_device_transfer_open(dn_request *request)
{
    request->on_device = dn_new(transfer, 1);
}

void dn_device_transfer_close(dn_request *request)
{
    transfer *self = request->on_device;
    if (self->staging)
        dn_staging_close(self->staging);
    if (self->reading) {
        dn_device_finish(request->buffer.device);
        self->reading->receive = NULL;
    }
    dn_device_block_give(self->exported_copy);
    free(self);
}

/* ---- In packets ---- */

static dn_staging *staging_of(dn_request *request, size_t offset)
{
    transfer *self = request->on_device;
    if (!self->staging)
        self->staging = dn_staging_open(&request->buffer, offset + request->remaining);
    return self->staging;
}

dn_buffer dn_device_transfer_fetch(dn_request *send, size_t offset, size_t most)
{
    return dn_staging_read(staging_of(send, offset), offset, most);
}

void dn_device_transfer_unpack(dn_request *receive, size_t offset, const char *piece, size_t size)
{
    dn_buffer from = dn_bytes(piece, size);
    dn_staging_write(staging_of(receive, offset), offset, &from, 0, size);
}

/* ---- From device to device ---- */

/* Scattered data needs a copy, and so does memory that cannot be exported, such as a pool's. One also spares
 * the receiver mapping a huge allocation again and again. */
void dn_device_transfer_export(dn_request *send, dn_rts *rts, char *export)
{
    const dn_buffer *data = &send->buffer;
    char *start = dn_buffer_start(data);
    dn_allocation_facts allocation = dn_allocation_at(start);
    bool is_direct = allocation.is_exportable && dn_buffer_is_contiguous(data) &&
                     dn_allocation_holds(&allocation, start, rts->size);
    dn_device_block *copy = NULL;
    if (!is_direct || !dn_allocation_is_cacheable(&allocation))
        copy = send->on_device->exported_copy =
            dn_device_block_take(data->device, DN_DEVICE_MEMORY, rts->size);
    if (copy)
        allocation = dn_allocation_at(start = copy->start);

    dn_export made;
    if ((!copy && !is_direct) || !dn_allocation_export(&allocation, &made))
        return;
    if (copy) {
        dn_device_pack(data, 0, start, rts->size);
        dn_device_finish(data->device);
    }
    memcpy(export, &made, sizeof made);
    rts->reach = DN_ON_DEVICE;
    rts->place.address = (uintptr_t)start;
}

/* No doorbell rings for a device, so this counts as moving until the copy is done. */
static dn_hook_state advance_reading(dn_progress_hook *hook)
{
    reading *self = dn_container_of(hook, reading, hook);
    if (!dn_marker_is_passed(self->done))
        return DN_HOOK_MOVED;
    dn_import_close(self->import);
    dn_lock_acquire(&self->vci->lock);
    if (self->receive) {
        self->receive->on_device->reading = NULL;
        dn_rendezvous_answer(self->receive, 0);
    }
    dn_lock_release(&self->vci->lock);
    free(self);
    return DN_HOOK_DONE;
}

static bool start_reading(dn_request *receive, const dn_rts *rts, const dn_export *export, size_t size)
{
    dn_device *device = receive->buffer.device;
    dn_import *import = dn_import_open(device, rts->sender, export);
    if (!import)
        return false;
    dn_device_unpack(&receive->buffer, 0, dn_import_address(import, rts->place.address), size);
    reading *self = receive->on_device->reading = dn_allocate(sizeof *self);
    *self = (reading){{advance_reading}, dn_request_vci(receive), receive, import, dn_device_mark(device)};
    receive->stage = DN_RECEIVING;
    dn_progress_hook_add(&self->hook);
    return true;
}

static void read_own(dn_request *receive, const dn_rts *rts, size_t size)
{
    dn_buffer sent = dn_bytes((void *)(uintptr_t)rts->place.address, size);
    sent.device = dn_allocation_at(sent.base).device;
    dn_buffer_copy(&receive->buffer, &sent, size);
    dn_rendezvous_answer(receive, 0);
}

bool dn_device_transfer_read(dn_request *receive, const dn_rts *rts, const char *export, size_t size)
{
    dn_vci *vci = dn_request_vci(receive);
    dn_export aligned;
    memcpy(&aligned, export, sizeof aligned);
    if (receive->peer == dn_this_peer)
        read_own(receive, rts, size);
    else if (!start_reading(receive, rts, &aligned, size))
        return false;
    dn_vci_count(vci, DN_COUNT_DIRECT_BYTES, (int64_t)size);
    return true;
}
