/* The collectives that move a device's data without changing it. The blocks of a gather, a scatter and the
 * neighbours' exchanges go as messages anyway when they are large, and so need no offer. */
#include "coll/algorithms/algorithms.h"
#include "coll/choose.h"
#include "coll/device/device.h"
#include "coll/device/shadow.h"

void dn_device_bcast(dn_schedule *schedule, dn_buffer data, int root)
{
    dn_schedule_await_program(schedule, data.device, NULL);
    if (root == schedule->rank && dn_offer_is_worthwhile(schedule, dn_buffer_size(&data))) {
        dn_row copies = dn_row_repeating(data);
        dn_schedule_announce_messages(schedule);
        dn_linear_scatter(schedule, &copies, data, root);
    } else {
        dn_choose_bcast(schedule, data, root);
    }
}

static void read_through_shadow(dn_schedule *schedule, dn_row *row, int count, dn_buffer *own)
{
    dn_schedule_fetch(schedule, dn_shadow_row(schedule, row, count, own), NULL);
}

/* Fetched too, since blocks may come short, or not at all. */
static dn_shadow update_through_shadow(dn_schedule *schedule, dn_row *row, int count, dn_buffer *own)
{
    dn_shadow shadow = dn_shadow_row(schedule, row, count, own);
    dn_schedule_fetch(schedule, shadow, NULL);
    return shadow;
}

/* Only the root of an intracommunicator has a block of its own in the row. */
static dn_buffer *own_in_row(const dn_schedule *schedule, dn_buffer *mine)
{
    return dn_comm_is_inter(schedule->comm) ? NULL : mine;
}

void dn_device_gather(dn_schedule *schedule, dn_buffer mine, const dn_row *blocks, int root)
{
    dn_row row = blocks ? *blocks : dn_row_repeating(dn_no_data());
    dn_schedule_await_program(schedule, mine.device, row.first.device);
    dn_shadow shadow = update_through_shadow(schedule, &row, schedule->size, own_in_row(schedule, &mine));
    dn_choose_gather(schedule, mine, blocks ? &row : NULL, root);
    dn_schedule_store(schedule, shadow, NULL);
}

void dn_device_scatter(dn_schedule *schedule, const dn_row *blocks, dn_buffer mine, int root)
{
    dn_row row = blocks ? *blocks : dn_row_repeating(dn_no_data());
    dn_schedule_await_program(schedule, mine.device, row.first.device);
    read_through_shadow(schedule, &row, schedule->size, own_in_row(schedule, &mine));
    dn_choose_scatter(schedule, blocks ? &row : NULL, mine, root);
}

void dn_device_neighbor_exchange(dn_schedule *schedule, const dn_row *send, const dn_row *receive)
{
    const dn_topology *topology = schedule->comm->topology;
    dn_row outgoing = *send, incoming = *receive;
    dn_schedule_await_program(schedule, send->first.device, receive->first.device);
    read_through_shadow(schedule, &outgoing, topology->destinations.count, NULL);
    dn_shadow shadow = update_through_shadow(schedule, &incoming, topology->sources.count, NULL);
    dn_neighbor_exchange(schedule, &outgoing, &incoming);
    dn_schedule_store(schedule, shadow, NULL);
}

/* NULL if none is made. */
static const dn_offer *offer_for(dn_schedule *schedule, const dn_row *receive)
{
    size_t block = (size_t)dn_largest_block(receive, schedule->size);
    return receive->first.device && dn_offer_is_worthwhile(schedule, block) ? dn_schedule_offer(schedule)
                                                                            : NULL;
}

static void exchange_if_accepted(dn_schedule *schedule, const dn_offer *offer, const dn_row *send,
                                 const dn_row *receive)
{
    if (!offer)
        return;
    dn_step *start = dn_schedule_if(schedule, &offer->is_accepted);
    dn_direct_alltoall(schedule, send, receive);
    dn_schedule_end_if(schedule, start);
}

void dn_device_allgather(dn_schedule *schedule, const dn_buffer *mine, const dn_row *blocks)
{
    dn_schedule_await_program(schedule, mine->device, blocks->first.device);
    const dn_offer *offer = offer_for(schedule, blocks);
    dn_buffer own = *mine;
    dn_row row = *blocks, copies = dn_row_repeating(own);
    dn_shadow shadow = dn_shadow_row(schedule, &row, schedule->size, own_in_row(schedule, &own));
    if (row.blocks || own.base != mine->base)
        dn_schedule_fetch(schedule, shadow, NULL);
    dn_choose_allgather(schedule, &own, &row);
    dn_schedule_store(schedule, shadow, NULL);
    exchange_if_accepted(schedule, offer, &copies, blocks);
}

void dn_device_alltoall(dn_schedule *schedule, const dn_row *send, const dn_row *receive)
{
    dn_schedule_await_program(schedule, send->first.device, receive->first.device);
    bool is_in_place = send == receive, is_uniform = !receive->blocks;
    const dn_offer *offer = is_uniform && !is_in_place ? offer_for(schedule, receive) : NULL;
    dn_row outgoing = *send, incoming = *receive;
    if (!is_in_place)
        read_through_shadow(schedule, &outgoing, schedule->size, NULL);
    dn_shadow shadow = dn_shadow_row(schedule, &incoming, schedule->size, NULL);
    if (is_in_place || !is_uniform)
        dn_schedule_fetch(schedule, shadow, NULL);
    dn_choose_alltoall(schedule, is_in_place ? &incoming : &outgoing, &incoming);
    dn_schedule_store(schedule, shadow, NULL);
    exchange_if_accepted(schedule, offer, send, receive);
}
