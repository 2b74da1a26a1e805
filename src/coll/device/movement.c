/* The collectives that move a device's data without changing it. The blocks of a gather, a scatter and the
 * neighbours' exchanges go as messages anyway when they are large, and so need no offer. */
#include "coll/algorithms/algorithms.h"
#include "coll/choose.h"
#include "coll/device/device.h"
#include "coll/device/shadow.h"
#include "coll/shm/steps.h"

void dn_device_bcast(dn_schedule *schedule, dn_buffer data, int root)
{
    dn_schedule_await_program(schedule, data.device, NULL);
    if (root == schedule->rank && dn_offer_is_possible(schedule, dn_buffer_size(&data)))
        dn_bcast_by_messages(schedule, data);
    else
        dn_choose_bcast(schedule, data, root);
}

/* A block that is too large to be sent eagerly goes as a message of its own. */
static dn_shadow shadow_if_small(dn_schedule *schedule, dn_row *row, int count, dn_buffer *own)
{
    bool is_small = dn_largest_block(row, count) <= DN_LARGEST_PAYLOAD;
    return is_small ? dn_shadow_row(schedule, row, count, own) : dn_no_shadow();
}

/* A row that receives is fetched too, since blocks may come short, or not at all. */
static dn_shadow fetch_if_small(dn_schedule *schedule, dn_row *row, int count, dn_buffer *own)
{
    dn_shadow shadow = shadow_if_small(schedule, row, count, own);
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
    dn_shadow shadow = fetch_if_small(schedule, &row, schedule->size, own_in_row(schedule, &mine));
    dn_choose_gather(schedule, &mine, blocks ? &row : NULL, root);
    dn_schedule_store(schedule, shadow, NULL);
}

void dn_device_scatter(dn_schedule *schedule, const dn_row *blocks, dn_buffer mine, int root)
{
    dn_row row = blocks ? *blocks : dn_row_repeating(dn_no_data());
    dn_schedule_await_program(schedule, mine.device, row.first.device);
    fetch_if_small(schedule, &row, schedule->size, own_in_row(schedule, &mine));
    dn_choose_scatter(schedule, blocks ? &row : NULL, &mine, root);
}

void dn_device_neighbor_exchange(dn_schedule *schedule, const dn_row *send, const dn_row *receive)
{
    const dn_topology *topology = schedule->comm->topology;
    dn_row outgoing = *send, incoming = *receive;
    dn_schedule_await_program(schedule, send->first.device, receive->first.device);
    fetch_if_small(schedule, &outgoing, topology->destinations.count, NULL);
    dn_shadow shadow = fetch_if_small(schedule, &incoming, topology->sources.count, NULL);
    dn_neighbor_exchange(schedule, &outgoing, &incoming);
    dn_schedule_store(schedule, shadow, NULL);
}

/* ---- The exchanges that a team does in rounds of posts ---- */

static size_t total_of(const dn_row *row, int count)
{
    size_t total = 0;
    for (int i = 0; i < count; i++)
        total += (size_t)dn_size_of(dn_row_block(row, i));
    return total;
}

/* NULL if none is made. */
static const dn_offer *offer_for(dn_schedule *schedule, const dn_row *receive)
{
    size_t largest = (size_t)dn_largest_block(receive, schedule->size);
    if (!receive->first.device || !dn_offer_is_possible(schedule, largest))
        return NULL;
    return dn_schedule_offer(schedule, receive->first.device, total_of(receive, schedule->size), largest);
}

/* Rounds copy this rank's own block piece by piece, which would take a turn on a shared GPU for each. */
static dn_shadow shadow_for_rounds(dn_schedule *schedule, dn_row *row, dn_buffer *own)
{
    return (total_of(row, schedule->size) < DN_BYTES_WORTH_TURNS ? dn_shadow_row : shadow_if_small)(
        schedule, row, schedule->size, own);
}

/* Otherwise a shadow of the blocks must be fetched, so that what does not come stays as it was. */
static bool fills_blocks(dn_buffer sent, const dn_row *blocks)
{
    return !blocks->blocks && dn_size_of(sent) == dn_size_of(blocks->first);
}

void dn_device_allgather(dn_schedule *schedule, const dn_buffer *mine, const dn_row *blocks)
{
    dn_schedule_await_program(schedule, mine->device, blocks->first.device);
    const dn_offer *offer = offer_for(schedule, blocks);
    dn_buffer own = *mine;
    dn_row row = *blocks, copies = dn_row_repeating(own);
    dn_shadow shadow = shadow_for_rounds(schedule, &row, own_in_row(schedule, &own));
    if (!fills_blocks(*mine, blocks) || own.base != mine->base) {
        dn_schedule_fetch(schedule, shadow, offer);
    } else if (shadow.original.device && own_in_row(schedule, &own)) {
        /* In place, this rank's block crosses the bus once, not once to be posted and once to be delivered.
         */
        own = dn_row_block(&row, schedule->rank);
        dn_schedule_fetch(schedule, (dn_shadow){*mine, own}, offer);
    }
    dn_choose_allgather(schedule, &own, &row);
    dn_schedule_store(schedule, shadow, offer);
    dn_exchange_if_accepted(schedule, offer, &copies, blocks);
}

/* Blocks of different sizes go as messages when they are large. */
static void alltoallv(dn_schedule *schedule, const dn_row *send, const dn_row *receive)
{
    dn_row outgoing = *send, incoming = *receive;
    if (send != receive)
        fetch_if_small(schedule, &outgoing, schedule->size, NULL);
    dn_shadow shadow = fetch_if_small(schedule, &incoming, schedule->size, NULL);
    dn_choose_alltoall(schedule, send == receive ? &incoming : &outgoing, &incoming);
    dn_schedule_store(schedule, shadow, NULL);
}

void dn_device_alltoall(dn_schedule *schedule, const dn_row *send, const dn_row *receive)
{
    dn_schedule_await_program(schedule, send->first.device, receive->first.device);
    if (receive->blocks) {
        alltoallv(schedule, send, receive);
        return;
    }
    bool is_in_place = send == receive;
    const dn_offer *offer = is_in_place ? NULL : offer_for(schedule, receive);
    dn_row outgoing = *send, incoming = *receive;
    dn_shadow shadow = shadow_for_rounds(schedule, &incoming, NULL);
    if (is_in_place || !fills_blocks(send->first, receive))
        dn_schedule_fetch(schedule, shadow, offer);
    if (!is_in_place)
        dn_schedule_fetch(schedule, shadow_for_rounds(schedule, &outgoing, NULL), offer);
    if (offer) /* and so no other may be made */
        dn_team_alltoall(schedule, dn_schedule_single_team(schedule), &outgoing, &incoming);
    else
        dn_choose_alltoall(schedule, is_in_place ? &incoming : &outgoing, &incoming);
    dn_schedule_store(schedule, shadow, offer);
    dn_exchange_if_accepted(schedule, offer, send, receive);
}
