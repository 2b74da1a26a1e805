/* Buffers as collectives handle them: one by value, or one for each rank. Blocks of one size need no array.
 * Those that do have it in the memory of their schedule. */
#pragma once

#include "coll/coll.h"
#include "memory/copy.h"

typedef struct dn_schedule dn_schedule;

static inline dn_buffer dn_no_data(void)
{
    return dn_bytes(NULL, 0);
}

static inline dn_count dn_size_of(dn_buffer data)
{
    return (dn_count)dn_buffer_size(&data);
}

static inline dn_buffer dn_slice(dn_buffer data, dn_count first, dn_count count)
{
    return dn_buffer_slice(&data, first, count);
}

/* Whether two buffers are the very same, and so nothing need be copied between them. */
static inline bool dn_same_place(const dn_buffer *one, const dn_buffer *other)
{
    return one->base == other->base && one->type == other->type;
}

/* It does not say on which device the block lies. */
DN_INLINE dn_buffer dn_part(const dn_parts *parts, int index)
{
    dn_count count = dn_integer(parts->counts, index);
    dn_type *type = dn_byte_type();
    void *base = NULL;
    if (count > 0) {
        type = parts->types ? parts->types[index] : parts->type;
        base = dn_displace(parts->base,
                           dn_integer(parts->displacements, index) * (parts->types ? 1 : type->extent));
    }
    return (dn_buffer){base, count, type};
}

/* ---- A row has a block for each rank, anywhere in memory. ---- */

typedef struct {
    dn_buffer first;         /* its device is set if any block is on one */
    dn_count stride;         /* in bytes, from a block to the next one like it */
    const dn_buffer *blocks; /* instead of those two, if the blocks may differ */
} dn_row;

static inline dn_buffer dn_row_block(const dn_row *row, int index)
{
    if (row->blocks)
        return row->blocks[index];
    dn_buffer block = row->first;
    block.base = dn_displace(block.base, index * row->stride);
    return block;
}

/* Blocks like `first`, end to end. */
static inline dn_row dn_row_from(dn_buffer first)
{
    return (dn_row){first, first.count * first.type->extent, NULL};
}

/* The same block for every rank. */
static inline dn_row dn_row_repeating(dn_buffer block)
{
    return (dn_row){block, 0, NULL};
}

static inline dn_row dn_row_listing(const dn_buffer *blocks)
{
    return (dn_row){dn_no_data(), 0, blocks};
}

dn_row dn_row_of_parts(dn_schedule *schedule, const dn_parts *parts, int count);

/* In bytes. */
dn_count dn_largest_block(const dn_row *row, int count);

/* ---- Slices lie end to end over one buffer, so a run of them is a buffer too. ---- */

typedef struct {
    dn_buffer whole;
    int count;
    const dn_count *starts; /* in items, and one more for the end; NULL if they are as even as can be */
} dn_slices;

static inline dn_slices dn_cut_evenly(dn_buffer whole, int count)
{
    return (dn_slices){whole, count, NULL};
}

/* The same cuts in another buffer. */
static inline dn_slices dn_cut_like(dn_slices like, dn_buffer whole)
{
    return (dn_slices){whole, like.count, like.starts};
}

dn_count dn_slice_start(const dn_slices *slices, int index);
/* `count` slices from `first` on, as one buffer. */
dn_buffer dn_span(const dn_slices *slices, int first, int count);

/* The slices must be equal unless they have `starts`. */
dn_row dn_row_of_slices(dn_schedule *schedule, const dn_slices *slices);
