#include "coll/blocks.h"

#include "coll/schedule.h"

dn_buffer dn_part(const dn_parts *parts, int index)
{
    dn_count count = dn_integer(parts->counts, index);
    if (count == 0)
        return dn_no_data();
    dn_type *type = parts->types ? parts->types[index] : parts->type;
    dn_count displacement = dn_integer(parts->displacements, index) * (parts->types ? 1 : type->extent);
    return (dn_buffer){dn_displace(parts->base, displacement), count, type};
}

dn_count dn_total_size(const dn_buffer *blocks, int count)
{
    dn_count total = 0;
    for (int i = 0; i < count; i++)
        total += dn_size_of(blocks[i]);
    return total;
}

dn_buffer dn_largest_block(const dn_buffer *blocks, int count)
{
    dn_buffer largest = blocks[0];
    for (int i = 1; i < count; i++)
        if (dn_size_of(blocks[i]) > dn_size_of(largest))
            largest = blocks[i];
    return largest;
}

const dn_buffer *dn_cut(dn_buffer whole, dn_buffer *blocks, int count)
{
    dn_count first = 0;
    for (int i = 0; i < count; i++) {
        blocks[i] = dn_slice(whole, first, blocks[i].count);
        first += blocks[i].count;
    }
    return blocks;
}

dn_buffer dn_join(const dn_buffer *blocks, int count)
{
    dn_buffer whole = blocks[0];
    for (int i = 1; i < count; i++)
        whole.count += blocks[i].count;
    return whole;
}

static dn_buffer *new_blocks(dn_schedule *schedule, int count)
{
    return dn_schedule_allocate(schedule, (size_t)count * sizeof(dn_buffer));
}

dn_buffer *dn_schedule_repeat(dn_schedule *schedule, dn_buffer block, int count)
{
    dn_buffer *blocks = new_blocks(schedule, count);
    for (int i = 0; i < count; i++)
        blocks[i] = block;
    return blocks;
}

const dn_buffer *dn_schedule_row(dn_schedule *schedule, const dn_buffer *first, int count)
{
    return dn_cut(*first, dn_schedule_repeat(schedule, *first, count), count);
}

const dn_buffer *dn_schedule_parts(dn_schedule *schedule, const dn_parts *parts, int count)
{
    dn_buffer *blocks = new_blocks(schedule, count);
    for (int i = 0; i < count; i++)
        blocks[i] = dn_part(parts, i);
    return blocks;
}

const dn_buffer *dn_schedule_cut_evenly(dn_schedule *schedule, dn_buffer whole, int count)
{
    dn_buffer *blocks = new_blocks(schedule, count);
    for (int i = 0; i < count; i++)
        blocks[i].count = whole.count / count + (i < whole.count % count);
    return dn_cut(whole, blocks, count);
}
