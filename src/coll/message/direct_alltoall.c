/* Every block goes straight to its owner, all at once. Each rank starts with a different peer, so that
 * none is swamped. Cost: p messages and n bytes for each rank. This serves intercommunicators too. */
#include "coll/message/algorithms.h"

/* In a sparse exchange, an empty message would open a connection for nothing. Among a few ranks it is worth
 * sending, since it lets the receiver notice a count that differs. */
static int unless_needless(const dn_plan *plan, dn_buffer block, int peer)
{
    enum { FEW_RANKS = 8 };
    bool is_needless = dn_size_of(block) == 0 && plan->size + plan->comm->size > 2 * FEW_RANKS &&
                       !dn_peer_is_on_this_machine(dn_comm_peer(plan->comm, peer));
    return is_needless ? MPI_PROC_NULL : peer;
}

void dn_direct_alltoall(dn_plan *plan, const dn_buffer *send, const dn_buffer *receive)
{
    bool has_own_block = !dn_comm_is_inter(plan->comm);
    for (int shift = has_own_block; shift < plan->size; shift++) {
        int peer = dn_plan_ahead(plan, -shift);
        dn_plan_receive(plan, receive[peer], unless_needless(plan, receive[peer], peer));
    }
    for (int shift = has_own_block; shift < plan->size; shift++) {
        int peer = dn_plan_ahead(plan, shift);
        dn_plan_send(plan, send[peer], unless_needless(plan, send[peer], peer));
    }
    if (has_own_block)
        dn_plan_copy(plan, send[plan->rank], receive[plan->rank]);
    dn_plan_wait(plan);
}
