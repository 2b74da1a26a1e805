/* A block that must travel d ranks ahead moves 2^k in round k if d has bit k. It is kept at index d
 * all the way. Cost: log p rounds of n/2 bytes, so it pays only for small blocks. */
#include "coll/algorithms/algorithms.h"

/* The blocks whose index has `bit` lie in runs. Copies them to or from `message`, and returns its part
 * that they fill. */
static dn_buffer copy_runs(dn_schedule *schedule, dn_buffer packed, int bit, dn_buffer message, bool outward)
{
    dn_count block = packed.count / schedule->size, filled = 0;
    for (int first = bit; first < schedule->size; first += 2 * bit) {
        dn_buffer run = dn_slice(packed, first * block, dn_min(bit, schedule->size - first) * block);
        dn_buffer place = dn_slice(message, filled, run.count);
        dn_schedule_copy(schedule, outward ? run : place, outward ? place : run);
        filled += run.count;
    }
    return dn_slice(message, 0, filled);
}

void dn_bruck_alltoall(dn_schedule *schedule, const dn_buffer *send, const dn_buffer *receive)
{
    dn_count block = dn_size_of(send[0]), most = schedule->size / 2 * block;
    dn_buffer packed = dn_schedule_bytes(schedule, schedule->size * block);
    dn_buffer outgoing = dn_schedule_bytes(schedule, most), incoming = dn_schedule_bytes(schedule, most);

    for (int i = 0; i < schedule->size; i++)
        dn_schedule_copy(schedule, send[dn_schedule_ahead(schedule, i)], dn_slice(packed, i * block, block));
    for (int bit = 1; bit < schedule->size; bit *= 2) {
        dn_buffer message = copy_runs(schedule, packed, bit, outgoing, true);
        dn_schedule_receive(schedule, dn_slice(incoming, 0, message.count),
                            dn_schedule_ahead(schedule, -bit));
        dn_schedule_send(schedule, message, dn_schedule_ahead(schedule, bit));
        dn_schedule_wait(schedule);
        copy_runs(schedule, packed, bit, incoming, false);
    }
    for (int i = 0; i < schedule->size; i++)
        dn_schedule_copy(schedule, dn_slice(packed, i * block, block),
                         receive[dn_schedule_ahead(schedule, -i)]);
}
