/* Every block goes straight to its owner, all at once. Each rank starts with a different peer, so that
 * none is swamped. Cost: p messages and n bytes for each rank. This serves intercommunicators too. */
#include "coll/message/algorithms.h"

void dn_direct_alltoall(dn_plan *plan, const dn_buffer *send, const dn_buffer *receive)
{
    bool has_own_block = !dn_comm_is_inter(plan->comm);
    for (int shift = has_own_block; shift < plan->size; shift++) {
        int peer = dn_plan_ahead(plan, -shift);
        dn_plan_receive(plan, receive[peer], peer);
    }
    for (int shift = has_own_block; shift < plan->size; shift++) {
        int peer = dn_plan_ahead(plan, shift);
        dn_plan_send(plan, send[peer], peer);
    }
    if (has_own_block)
        dn_plan_copy(plan, send[plan->rank], receive[plan->rank]);
    dn_plan_wait(plan);
}
