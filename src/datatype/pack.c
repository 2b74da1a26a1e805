/* datatype/pack.c: walks a layout to move bytes between memory and their packed form. */
#include "datatype/buffer.h"
#include "datatype/deep.h"
#include "datatype/device/device.h"
#include "datatype/runs.h"
#include "datatype/strided.h"
#include "memory/publish.h"

#include <inttypes.h>

enum {
    /* An array of small structs moves a field at a time, by the strided kernels. That pays from this many
     * structs on, and while they have at most this many fields. */
    COLUMN_MIN_UNITS = 16,
    COLUMN_MAX_RUNS = 16,
    /* It goes in tiles, so that the later fields find their cache lines loaded. */
    TILE_UNITS = 64,
    /* A column that takes up to this much of the first cache is still there for the next one, and then going
     * column by column reads the packed bytes in one stream: in half the time, if another chiplet wrote them.
     */
    COLUMN_CACHE_BYTES = 48 * DN_KiB,
    CACHE_WAY_BYTES = 4 * DN_KiB,
    /* Two scattered buffers are copied through this much stack. */
    RELAY_BYTES = 8192,
};

typedef struct {
    char *packed; /* moves on as the walk does */
    bool packing;
} transfer;

static inline void move_run(transfer *job, char *memory, dn_count bytes)
{
    char *packed = job->packed;
    job->packed += bytes;
    dn_copy_run(job->packing ? packed : memory, job->packing ? memory : packed, (size_t)bytes);
}

/* Whether a loop's units are strided runs that lie between each other, as the columns of a matrix do. */
static bool is_interleaved(const dn_loop *loop)
{
    const dn_layout *body = loop->body;
    return body->count == 1 && !body->loop.body && body->loop.size < DN_CACHE_LINE &&
           imaxabs(loop->stride) < DN_CACHE_LINE && imaxabs(body->loop.stride) > imaxabs(loop->stride);
}

/* Lines that lie a power of two apart share a few of the cache's sets, and so count as longer. */
static bool outgrows_cache(const dn_layout *column)
{
    dn_count bits = imaxabs(column->loop.stride) | CACHE_WAY_BYTES;
    return column->runs > COLUMN_CACHE_BYTES / dn_max(bits & -bits, DN_CACHE_LINE);
}

/* Goes across the units, so that each cache line and page is visited once for many of them. */
static void move_across(transfer *job, const dn_loop *loop, char *memory, dn_count units)
{
    const dn_loop *along = &loop->body->loop;
    size_t size = (size_t)along->size, runs = (size_t)(loop->size / along->size);
    dn_grid in_memory = {dn_displace(memory, dn_layout_displacement(loop->body, 0)), loop->stride,
                         along->stride};
    dn_grid packed = {job->packed, loop->size, along->size};
    dn_copy_grid(job->packing ? packed : in_memory, job->packing ? in_memory : packed, size, (size_t)units,
                 runs);
    job->packed += units * loop->size;
}

/* Moves one run of each of `units` units. */
static void move_column(const transfer *job, char *packed, char *memory, const dn_loop *loop, dn_count length,
                        dn_count units)
{
    if (job->packing)
        dn_copy_strided(packed, loop->size, memory, loop->stride, (size_t)length, (size_t)units);
    else
        dn_copy_strided(memory, loop->stride, packed, loop->size, (size_t)length, (size_t)units);
}

/* Out of line, to keep its list of runs out of the recursion's frames. */
DN_NOINLINE static void move_columns(transfer *job, const dn_loop *loop, char *memory, dn_count units)
{
    dn_runs fields;
    dn_runs_of_unit(&fields, loop);
    for (dn_count first = 0; first < units; first += TILE_UNITS) {
        dn_count tile = dn_min(units - first, TILE_UNITS);
        char *packed = job->packed;
        for (const dn_run *field = fields.batch; field < fields.batch + fields.filled; field++) {
            move_column(job, packed, dn_displace(memory, first * loop->stride + field->displacement), loop,
                        field->length, tile);
            packed += field->length;
        }
        job->packed += tile * loop->size;
    }
}

/* Moves the pieces [first, next), which are plain runs: of `size` bytes each or, if that is 0, of any. */
DN_INLINE void move_pieces(char *packed, bool packing, dn_layout list, char *memory, dn_count first,
                           dn_count next, size_t size)
{
    memory = dn_displace(memory, list.origin);
    for (dn_count i = first; i < next; i++) {
        char *run = dn_displace(memory, list.places[i] * list.unit);
        char *to = packing ? packed : run, *from = packing ? run : packed;
        size_t length =
            size ? size : (size_t)(list.starts ? list.starts[i + 1] - list.starts[i] : list.common_size);
        if (size)
            memcpy(to, from, size);
        else
            dn_copy_run(to, from, length);
        packed += length;
    }
}

static void move_plain_list(transfer *job, const dn_layout *layout, char *memory, dn_count first,
                            dn_count next)
{
#define PIECES(size)                                                                   \
    (job->packing ? move_pieces(job->packed, true, *layout, memory, first, next, size) \
                  : move_pieces(job->packed, false, *layout, memory, first, next, size))
    switch (layout->common_size) {
    case 4:
        PIECES(4);
        break;
    case 8:
        PIECES(8);
        break;
    case 16:
        PIECES(16);
        break;
    case 24:
        PIECES(24);
        break;
    default:
        PIECES(0);
    }
    job->packed += dn_layout_start(layout, next) - dn_layout_start(layout, first);
}

static void move_loop(transfer *job, const dn_loop *loop, char *memory, dn_count offset, dn_count bytes);

static void move_layout(transfer *job, const dn_layout *layout, char *memory, dn_count offset, dn_count bytes)
{
    bool plain = !layout->loops && dn_loop_is_solid(&layout->loop);
    dn_count i = offset > 0 ? dn_layout_seek(layout, offset) : 0, end = offset + bytes;
    while (offset < end) {
        const dn_loop *loop = dn_layout_loop(layout, i);
        dn_count displacement = dn_layout_displacement(layout, i), piece_end = dn_layout_start(layout, i + 1);
        dn_count skip = offset - dn_layout_start(layout, i), length = dn_min(end, piece_end) - offset;
        dn_count next = i + 1;
        if (plain && skip == 0 && piece_end <= end) {
            next =
                end == dn_layout_start(layout, layout->count) ? layout->count : dn_layout_seek(layout, end);
            move_plain_list(job, layout, memory, i, next);
        } else if (dn_loop_is_solid(loop)) {
            move_run(job, dn_displace(memory, displacement + skip), length);
        } else {
            move_loop(job, loop, dn_displace(memory, displacement), skip, length);
        }
        i = next;
        offset = dn_layout_start(layout, i);
    }
}

/* Moves bytes that lie within one unit. */
static void move_part(transfer *job, const dn_loop *loop, char *unit, dn_count offset, dn_count bytes)
{
    if (loop->body)
        move_layout(job, loop->body, unit, offset, bytes);
    else
        move_run(job, dn_displace(unit, offset), bytes);
}

static void move_units(transfer *job, const dn_loop *loop, char *memory, dn_count units)
{
    if (!loop->body) {
        move_column(job, job->packed, memory, loop, loop->size, units);
        job->packed += units * loop->size;
    } else if (units >= COLUMN_MIN_UNITS && loop->body->runs <= COLUMN_MAX_RUNS) {
        move_columns(job, loop, memory, units);
    } else if (units > 1 && is_interleaved(loop) && outgrows_cache(loop->body)) {
        move_across(job, loop, memory, units);
    } else {
        for (dn_count i = 0; i < units; i++)
            move_layout(job, loop->body, dn_displace(memory, i * loop->stride), 0, loop->size);
    }
}

static void move_loop(transfer *job, const dn_loop *loop, char *memory, dn_count offset, dn_count bytes)
{
    if (offset > 0) {
        memory = dn_displace(memory, offset / loop->size * loop->stride);
        offset %= loop->size;
    }
    if (offset > 0) {
        dn_count head = dn_min(bytes, loop->size - offset);
        move_part(job, loop, memory, offset, head);
        memory = dn_displace(memory, loop->stride);
        bytes -= head;
    }
    dn_count units = bytes / loop->size, tail = bytes % loop->size;
    if (units > 0)
        move_units(job, loop, memory, units);
    if (tail > 0)
        move_part(job, loop, dn_displace(memory, units * loop->stride), 0, tail);
}

static bool move_visited(void *job, dn_count address, dn_count length)
{
    move_run(job, dn_displace(NULL, address), length);
    return true;
}

DN_COLD static void move_deep(transfer job, const dn_buffer *buffer, size_t offset, size_t bytes)
{
    dn_sweep in_memory = buffer->type->compiled.sweep;
    in_memory.displacement = (dn_count)(uintptr_t)dn_displace(buffer->base, in_memory.displacement);
    dn_sweep_walk(&in_memory, (dn_count)offset, (dn_count)bytes, move_visited, &job);
}

DN_COLD static void move_staged(transfer job, const dn_buffer *buffer, size_t offset, size_t bytes)
{
    dn_buffer packed = dn_bytes(job.packed, bytes);
    if (job.packing)
        dn_device_buffer_copy(&packed, 0, buffer, offset, bytes);
    else
        dn_device_buffer_copy(buffer, offset, &packed, 0, bytes);
}

static inline void move(transfer job, const dn_buffer *buffer, size_t offset, size_t bytes)
{
    if (bytes == 0)
        return;
    const dn_sweep *sweep = &buffer->type->compiled.sweep;
    if (dn_unlikely(buffer->device))
        move_staged(job, buffer, offset, bytes);
    else if (dn_buffer_is_contiguous(buffer))
        move_run(&job, dn_buffer_start(buffer) + offset, (dn_count)bytes);
    else if (dn_unlikely(dn_sweep_is_deep(sweep)))
        move_deep(job, buffer, offset, bytes);
    else
        move_loop(&job, &sweep->loop, dn_displace(buffer->base, sweep->displacement), (dn_count)offset,
                  (dn_count)bytes);
}

DN_NOINLINE void dn_pack(const dn_buffer *from, size_t offset, void *to, size_t bytes)
{
    move((transfer){to, true}, from, offset, bytes);
}

DN_NOINLINE void dn_unpack(const dn_buffer *to, size_t offset, const void *from, size_t bytes)
{
    move((transfer){(char *)from, false}, to, offset, bytes);
}

static void relay(const dn_buffer *to, size_t to_offset, const dn_buffer *from, size_t from_offset,
                  size_t bytes)
{
    char packed[RELAY_BYTES];
    for (size_t done = 0; done < bytes; done += sizeof packed) {
        size_t size = dn_min(bytes - done, sizeof packed);
        dn_pack(from, from_offset + done, packed, size);
        dn_unpack(to, to_offset + done, packed, size);
    }
}

/* Programs do pass buffers that overlap, and get away with it elsewhere. */
static void copy_contiguous(char *to, const char *from, size_t bytes)
{
    if ((uintptr_t)to - (uintptr_t)from < bytes || (uintptr_t)from - (uintptr_t)to < bytes)
        memmove(to, from, bytes);
    else if (dn_outgrows_cache(bytes))
        dn_stream_copy(to, from, bytes);
    else
        dn_copy(to, from, bytes);
}

DN_NOINLINE void dn_buffer_copy_at(const dn_buffer *to, size_t to_offset, const dn_buffer *from,
                                   size_t from_offset, size_t bytes)
{
    if (bytes == 0)
        return;
    char *target = dn_displace(dn_buffer_start(to), (dn_count)to_offset);
    char *source = dn_displace(dn_buffer_start(from), (dn_count)from_offset);
    if (dn_buffer_is_plain(to) && dn_buffer_is_plain(from))
        copy_contiguous(target, source, bytes);
    else if (dn_unlikely(to->device || from->device))
        dn_device_buffer_copy(to, to_offset, from, from_offset, bytes);
    else if (dn_buffer_is_plain(to))
        dn_pack(from, from_offset, target, bytes);
    else if (dn_buffer_is_plain(from))
        dn_unpack(to, to_offset, source, bytes);
    else
        relay(to, to_offset, from, from_offset, bytes);
}
