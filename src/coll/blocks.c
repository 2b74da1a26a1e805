#include "coll/blocks.h"

#include "coll/schedule.h"

/* Blocks of one type lie in one array. Those with types of their own may be anywhere. */
static DN_COLD dn_device *locate(dn_buffer *blocks, int count, bool is_one_array)
{
    dn_device *any = NULL;
    bool is_known = false;
    for (dn_buffer *block = blocks; block < blocks + count; block++) {
        if (dn_size_of(*block) == 0)
            continue;
        block->device = is_known ? any : dn_buffer_locate(block->base, block->count, block->type);
        any = any ? any : block->device;
        is_known = is_one_array;
    }
    return any;
}

dn_row dn_row_of_parts(dn_schedule *schedule, const dn_parts *parts, int count)
{
    dn_buffer *blocks = dn_schedule_array(schedule, dn_buffer, count);
    for (int i = 0; i < count; i++) {
        blocks[i] = dn_part(parts, i);
        dn_schedule_hold(schedule, blocks[i].type);
    }
    dn_row row = dn_row_listing(blocks);
    if (dn_may_have_device_memory())
        row.first.device = locate(blocks, count, !parts->types && parts->base != MPI_BOTTOM);
    return row;
}

dn_count dn_largest_block(const dn_row *row, int count)
{
    dn_count largest = dn_size_of(row->first);
    for (int i = 0; row->blocks && i < count; i++)
        largest = dn_max(largest, dn_size_of(row->blocks[i]));
    return largest;
}

dn_count dn_slice_start(const dn_slices *slices, int index)
{
    if (slices->starts)
        return slices->starts[index];
    return slices->whole.count / slices->count * index + dn_min(slices->whole.count % slices->count, index);
}

dn_buffer dn_span(const dn_slices *slices, int first, int count)
{
    dn_count start = dn_slice_start(slices, first);
    return dn_slice(slices->whole, start, dn_slice_start(slices, first + count) - start);
}

dn_row dn_row_of_slices(dn_schedule *schedule, const dn_slices *slices)
{
    if (!slices->starts)
        return dn_row_from(dn_span(slices, 0, 1));
    dn_schedule_hold(schedule, slices->whole.type);
    dn_buffer *blocks = dn_schedule_array(schedule, dn_buffer, slices->count);
    for (int i = 0; i < slices->count; i++)
        blocks[i] = dn_span(slices, i, 1);
    return dn_row_listing(blocks);
}
