#include "coll/device/shadow.h"

/* Up to this size, the latency of a copy of its own takes longer than a block's bytes. */
#define SMALL_BLOCK (128 * DN_KiB)

typedef struct {
    dn_step step;
    dn_device *device;
} await_step;

static dn_hook_state await_program(dn_schedule *schedule, dn_step *step)
{
    (void)schedule;
    dn_device_await_program(((await_step *)step)->device);
    return DN_HOOK_DONE;
}

static void add_await_step(dn_schedule *schedule, dn_device *device)
{
    if (device && schedule->form.persistent)
        ((await_step *)dn_schedule_add(schedule, await_program, sizeof(await_step)))->device = device;
}

void dn_schedule_await_program(dn_schedule *schedule, dn_device *one, dn_device *other)
{
    add_await_step(schedule, one);
    add_await_step(schedule, other == one ? NULL : other);
}

static char *take_room(dn_schedule *schedule, dn_device *device, size_t bytes, bool wants_pinned)
{
    char *pinned = wants_pinned ? dn_schedule_take_block(schedule, device, DN_PINNED_MEMORY, bytes) : NULL;
    return pinned ? pinned : dn_schedule_allocate(schedule, bytes);
}

dn_shadow dn_shadow_like(dn_schedule *schedule, dn_buffer original, const dn_offer *offer)
{
    dn_shadow shadow = {original, original};
    if (original.device) {
        dn_count lead = -original.type->true_lower_bound;
        bool is_packed = original.type->predefined && dn_buffer_is_contiguous(&original);
        size_t bytes = is_packed ? dn_buffer_size(&original) : dn_buffer_room(&original, &lead);
        shadow.copy.base = dn_displace(take_room(schedule, original.device, bytes, !offer), lead);
        shadow.copy.device = NULL;
    }
    return shadow;
}

/* ---- Rows ---- */

/* All of a row as one buffer, which is empty if the blocks do not lie end to end. */
static dn_buffer whole_of(const dn_row *row, int count)
{
    if (!row->blocks)
        return dn_slice(row->first, 0, row->first.count * (row->stride ? count : 1));
    dn_buffer whole = dn_no_data();
    for (const dn_buffer *block = row->blocks; block < row->blocks + count; block++) {
        dn_buffer next = dn_slice(whole, whole.count, 0);
        if (whole.count == 0)
            whole = *block;
        else if (dn_same_place(block, &next) && block->device == whole.device)
            whole.count += block->count;
        else if (block->count > 0)
            return dn_no_data();
    }
    return whole;
}

static dn_row row_over(dn_schedule *schedule, char *packed, const dn_row *like, int count)
{
    if (!like->blocks)
        return (like->stride ? dn_row_from
                             : dn_row_repeating)(dn_bytes(packed, dn_buffer_size(&like->first)));
    dn_buffer *blocks = dn_schedule_array(schedule, dn_buffer, count);
    for (int i = 0; i < count; packed += blocks[i++].count)
        blocks[i] = dn_bytes(packed, dn_buffer_size(&like->blocks[i]));
    return dn_row_listing(blocks);
}

dn_shadow dn_shadow_row(dn_schedule *schedule, dn_row *row, int count, dn_buffer *own)
{
    dn_buffer whole = row->first.device ? whole_of(row, count) : dn_no_data();
    size_t bytes = dn_buffer_size(&whole);
    if (bytes == 0 || !whole.device || (size_t)dn_largest_block(row, count) > SMALL_BLOCK)
        return (dn_shadow){whole, whole};

    dn_buffer in_row = own ? dn_row_block(row, schedule->rank) : whole;
    char *packed = take_room(schedule, whole.device, bytes, true);
    *row = row_over(schedule, packed, row, count);
    if (own && dn_same_place(own, &in_row) && own->count == in_row.count)
        *own = dn_row_block(row, schedule->rank);
    return (dn_shadow){whole, dn_bytes(packed, bytes)};
}

/* ---- Steps ---- */

static void copy_unless_accepted(dn_schedule *schedule, dn_buffer from, dn_buffer to, const dn_offer *offer)
{
    dn_step *start = offer ? dn_schedule_if(schedule, &offer->is_declined) : NULL;
    dn_schedule_copy(schedule, from, to);
    if (start)
        dn_schedule_end_if(schedule, start);
}

void dn_schedule_fetch(dn_schedule *schedule, dn_shadow shadow, const dn_offer *offer)
{
    copy_unless_accepted(schedule, shadow.original, shadow.copy, offer);
}

void dn_schedule_store(dn_schedule *schedule, dn_shadow shadow, const dn_offer *offer)
{
    dn_schedule_wait(schedule);
    copy_unless_accepted(schedule, shadow.copy, shadow.original, offer);
}
