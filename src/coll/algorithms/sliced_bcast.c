/* The root deals the data out in slices, and the other ranks pass those among themselves. Cost: n bytes
 * into and out of each rank, in p rounds round a ring, or else in 2 log p. Slices are cut in bytes, since
 * ranks may use different types. */
#include "coll/algorithms/algorithms.h"

static void pass_round_ring(dn_schedule *schedule, dn_buffer packed, int root)
{
    int ring = schedule->size - 1;
    const dn_buffer *slices = dn_schedule_cut_evenly(schedule, packed, ring);
    if (schedule->rank == root) {
        for (int i = 0; i < ring; i++)
            dn_schedule_send(schedule, slices[i], dn_schedule_ahead(schedule, i + 1));
        dn_schedule_wait(schedule);
        return;
    }

    int place = dn_schedule_ahead(schedule, -root) - 1;
    int previous = dn_schedule_ahead(schedule, place == 0 ? -2 : -1);
    int next = dn_schedule_ahead(schedule, place == ring - 1 ? 2 : 1);
    dn_schedule_receive(schedule, slices[place], root);
    dn_schedule_wait(schedule);
    for (int round = 1; round < ring; round++) {
        dn_schedule_receive(schedule, slices[(place + ring - round) % ring], previous);
        dn_schedule_send(schedule, slices[(place + ring - round + 1) % ring], next);
        dn_schedule_wait(schedule);
    }
}

static void pass_by_doubling(dn_schedule *schedule, dn_buffer packed, int root)
{
    const dn_buffer *slices = dn_schedule_cut_evenly(schedule, packed, schedule->size);
    dn_binomial_scatter(schedule, slices, root);
    dn_doubling_allgather(schedule, slices, root);
}

static void bcast_packed(dn_schedule *schedule, dn_buffer data, int root,
                         void (*pass)(dn_schedule *, dn_buffer, int))
{
    schedule->takes_short_blocks = false;
    bool contiguous = dn_buffer_is_contiguous(&data);
    dn_buffer packed = contiguous ? dn_bytes(dn_buffer_start(&data), dn_buffer_size(&data))
                                  : dn_schedule_bytes(schedule, dn_size_of(data));
    if (!contiguous && schedule->rank == root)
        dn_schedule_copy(schedule, data, packed);
    pass(schedule, packed, root);
    if (!contiguous && schedule->rank != root)
        dn_schedule_copy(schedule, packed, data);
}

void dn_scatter_ring_bcast(dn_schedule *schedule, dn_buffer data, int root)
{
    bcast_packed(schedule, data, root, pass_round_ring);
}

void dn_scatter_doubling_bcast(dn_schedule *schedule, dn_buffer data, int root)
{
    bcast_packed(schedule, data, root, pass_by_doubling);
}
