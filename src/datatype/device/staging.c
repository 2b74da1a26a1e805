/* datatype/device/staging.c: a ring of pinned chunks between the processor and a device's buffer. */
#include "base/error.h"
#include "base/memory.h"
#include "datatype/device/device.h"
#include "memory/device/pool.h"
#include "memory/publish.h"

/* Half of the 12 microseconds that a chunk takes on an H100 is latency, which the other chunks hide. The
 * whole ring stays in a core's cache. */
#define CHUNK_BYTES (256 * DN_KiB)
enum { CHUNKS = 4 };

/* The packed byte at `offset` has the place (offset - origin) % (CHUNKS * CHUNK_BYTES) in the ring. */
struct dn_staging {
    dn_buffer data;
    size_t origin, end;
    size_t next;   /* where the caller is */
    size_t queued; /* how far the device has been asked to go */
    dn_device_block *ring;
    dn_marker *markers[CHUNKS]; /* NULL once the device has done with a chunk */
};

dn_staging *dn_staging_open(const dn_buffer *data, size_t end)
{
    dn_device_block *ring = dn_device_block_insist(data->device, DN_PINNED_MEMORY, CHUNKS * CHUNK_BYTES);
    if (!ring)
        dn_fatal("the GPU's driver cannot pin %zu more bytes of the host's memory", CHUNKS * CHUNK_BYTES);
    dn_staging *self = dn_allocate(sizeof *self);
    *self = (dn_staging){*data, .end = end, .ring = ring};
    return self;
}

static char *place_of(const dn_staging *self, size_t offset)
{
    return self->ring->start + (offset - self->origin) % (CHUNKS * CHUNK_BYTES);
}

static dn_marker **marker_of(dn_staging *self, size_t offset)
{
    return &self->markers[(offset - self->origin) / CHUNK_BYTES % CHUNKS];
}

static size_t left_in_chunk(const dn_staging *self, size_t offset)
{
    return CHUNK_BYTES - (offset - self->origin) % CHUNK_BYTES;
}

static void await_chunk(dn_marker **marker)
{
    if (*marker)
        dn_marker_await(*marker);
    *marker = NULL;
}

/* Asks for as many chunks as the ring has free. */
static void read_ahead(dn_staging *self)
{
    size_t limit = self->next + left_in_chunk(self, self->next) + (CHUNKS - 1) * CHUNK_BYTES;
    for (size_t size; self->queued < dn_min(limit, self->end); self->queued += size) {
        size = dn_min(self->end - self->queued, CHUNK_BYTES);
        dn_device_pack(&self->data, self->queued, place_of(self, self->queued), size);
        *marker_of(self, self->queued) = dn_device_mark(self->data.device);
    }
}

static void write_behind(dn_staging *self)
{
    dn_device_unpack(&self->data, self->queued, place_of(self, self->queued), self->next - self->queued);
    *marker_of(self, self->queued) = dn_device_mark(self->data.device);
    self->queued = self->next;
}

static void drain(dn_staging *self)
{
    if (self->queued < self->next)
        write_behind(self);
    for (int chunk = 0; chunk < CHUNKS; chunk++)
        await_chunk(&self->markers[chunk]);
}

static void seek(dn_staging *self, size_t offset)
{
    if (offset == self->next)
        return;
    drain(self);
    self->origin = self->next = self->queued = offset;
}

/* Waits until the caller may use the ring where it is, and gives as many of the `wanted` bytes as it may. */
static dn_buffer await_room(dn_staging *self, size_t wanted)
{
    await_chunk(marker_of(self, self->next));
    return dn_bytes(place_of(self, self->next), dn_min(wanted, left_in_chunk(self, self->next)));
}

dn_buffer dn_staging_read(dn_staging *self, size_t offset, size_t most)
{
    seek(self, offset);
    read_ahead(self);
    dn_buffer piece = await_room(self, dn_min(most, self->end - offset));
    self->next += (size_t)piece.count;
    return piece;
}

void dn_staging_write(dn_staging *self, size_t offset, const dn_buffer *from, size_t from_offset,
                      size_t bytes)
{
    seek(self, offset);
    while (self->next < offset + bytes) {
        dn_buffer piece = await_room(self, offset + bytes - self->next);
        size_t start = from_offset + self->next - offset;
        /* Only the device reads it, and stores that go past the cache take a seventh off a long message. */
        if (self->end - self->origin > CHUNK_BYTES && dn_buffer_is_plain(from))
            dn_stream_copy(piece.base, dn_buffer_start(from) + start, (size_t)piece.count);
        else
            dn_buffer_copy_at(&piece, 0, from, start, (size_t)piece.count);
        self->next += (size_t)piece.count;
        if (self->next - self->queued == CHUNK_BYTES)
            write_behind(self);
    }
}

void dn_staging_close(dn_staging *self)
{
    drain(self);
    dn_device_block_give(self->ring);
    free(self);
}
