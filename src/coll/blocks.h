/* Buffers as collectives handle them: by value, and in arrays of one block for each rank. The arrays live
 * as long as their schedule. */
#pragma once

#include "coll/coll.h"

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

/* Block `index` of a row of blocks like `first`. */
static inline dn_buffer dn_block_in_row(const dn_buffer *first, int index)
{
    return dn_buffer_slice(first, index * first->count, first->count);
}

/* Whether two buffers are the very same, and so nothing need be copied between them. */
static inline bool dn_same_place(const dn_buffer *one, const dn_buffer *other)
{
    return one->base == other->base && one->type == other->type;
}

/* What the root of a gather takes every block's size to be. With room to spare, it goes by its own. */
static inline dn_count dn_gathered_size(dn_buffer mine, dn_buffer room)
{
    return dn_size_of(mine) > 0 ? dn_min(dn_size_of(mine), dn_size_of(room)) : dn_size_of(room);
}

dn_buffer dn_part(const dn_parts *parts, int index);
dn_count dn_total_size(const dn_buffer *blocks, int count);
dn_buffer dn_largest_block(const dn_buffer *blocks, int count);

/* Lays `blocks`, whose counts are set, end to end over `whole`, and returns them. */
const dn_buffer *dn_cut(dn_buffer whole, dn_buffer *blocks, int count);
/* The opposite: the whole that blocks lie end to end over. */
dn_buffer dn_join(const dn_buffer *blocks, int count);

dn_buffer *dn_schedule_repeat(dn_schedule *schedule, dn_buffer block, int count);
const dn_buffer *dn_schedule_row(dn_schedule *schedule, const dn_buffer *first, int count);
const dn_buffer *dn_schedule_parts(dn_schedule *schedule, const dn_parts *parts, int count);
const dn_buffer *dn_schedule_cut_evenly(dn_schedule *schedule, dn_buffer whole, int count);
