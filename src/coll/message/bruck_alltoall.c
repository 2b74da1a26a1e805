/* A block that must travel d ranks ahead moves 2^k in round k if d has bit k. It is kept at index d
 * all the way. Cost: log p rounds of n/2 bytes, so it pays only for small blocks. */
#include "coll/message/algorithms.h"

/* The blocks whose index has `bit` lie in runs. Copies them to or from `message`, and returns its part
 * that they fill. */
static dn_buffer copy_runs(dn_plan *plan, dn_buffer packed, int bit, dn_buffer message, bool outward)
{
    dn_count block = packed.count / plan->size, filled = 0;
    for (int first = bit; first < plan->size; first += 2 * bit) {
        dn_buffer run = dn_slice(packed, first * block, dn_min(bit, plan->size - first) * block);
        dn_buffer place = dn_slice(message, filled, run.count);
        dn_plan_copy(plan, outward ? run : place, outward ? place : run);
        filled += run.count;
    }
    return dn_slice(message, 0, filled);
}

void dn_bruck_alltoall(dn_plan *plan, const dn_buffer *send, const dn_buffer *receive)
{
    dn_count block = dn_size_of(send[0]), most = plan->size / 2 * block;
    dn_buffer packed = dn_plan_bytes(plan, plan->size * block);
    dn_buffer outgoing = dn_plan_bytes(plan, most), incoming = dn_plan_bytes(plan, most);

    for (int i = 0; i < plan->size; i++)
        dn_plan_copy(plan, send[dn_plan_ahead(plan, i)], dn_slice(packed, i * block, block));
    for (int bit = 1; bit < plan->size; bit *= 2) {
        dn_buffer message = copy_runs(plan, packed, bit, outgoing, true);
        dn_plan_receive(plan, dn_slice(incoming, 0, message.count), dn_plan_ahead(plan, -bit));
        dn_plan_send(plan, message, dn_plan_ahead(plan, bit));
        dn_plan_wait(plan);
        copy_runs(plan, packed, bit, incoming, false);
    }
    for (int i = 0; i < plan->size; i++)
        dn_plan_copy(plan, dn_slice(packed, i * block, block), receive[dn_plan_ahead(plan, -i)]);
}
